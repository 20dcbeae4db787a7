"""Writes random Go programs that print what they compute, for comparing the compiler with Go's.

They keep to what the spec defines, but for the order of evaluation, where gotool follows Go's compiler.
"""

import random

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "int", "uint"]
FLOATS = ["float32", "float64"]
NUMBERS = INTEGERS + FLOATS

PRELUDE = """package main

import "math/bits"

type pair struct {
	a int8
	b uint32
	c int64
}

type block struct {
	tag   uint16
	items [4]int32
	pair
}

type shape interface{ area(int64) int64 }

func (p pair) area(k int64) int64    { return int64(p.a)*k + p.c }
func (b *block) area(k int64) int64  { b.tag++; return int64(b.items[k&3]) + int64(b.tag) }
func (p pair) swapped() pair         { return pair{int8(p.c), p.b + 1, int64(p.a)} }
func (b block) rotated() block       { b.items[0], b.items[3] = b.items[3], b.items[0]; return b }
func same[T any](x T) T              { return x }
func two[A, B any](a A, b B) (B, A)  { return b, a }

var counter int64
var global block

func tick() int64 { counter = counter*3 + 1; global.items[counter&3]++; return counter }

func sum(xs ...int32) (total int64) {
	for _, x := range xs {
		total = total*31 + int64(x)
	}
	return
}

func many(a int8, b uint16, c float32, p pair, q block,
	d, e, f, g, h, i, j, k, l, m, n, o int64, r uint8) (uint8, block, int64) {
	q.items[1] += int32(a) + int32(b) + int32(r)
	return r + 1, q, d ^ e<<1 ^ f<<2 ^ g<<3 ^ h<<4 ^ i<<5 ^ j<<6 ^ k<<7 ^ l<<8 ^ m<<9 ^ n<<10 ^ o<<11 ^ p.c
}

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

func show(b block) { println(b.tag, sum(b.items[:]...), b.a, b.b, b.c) }

var _ = bits.Len
"""

AGGREGATES = """	p, q := pair{1, 2, 3}, pair{-4, 5, -6}
	x, y := block{7, [4]int32{1, 2, 3, 4}, q}, block{pair: p}
	arr := [4]int32{9, 8, 7, 6}
	ptr, s, text := &y, make([]int32, 4, 64), "héllo"
	var face shape = p
"""
FINISH = """	show(x); show(y); show(*ptr); show(global)
	println(p.a, p.b, p.c, q.a, q.b, q.c, sum(arr[:]...), sum(s...), text, counter)
"""
PLACES = {
    "int8": ["p.a", "q.a", "x.a", "ptr.a"],
    "uint32": ["p.b", "q.b", "y.pair.b"],
    "int64": ["p.c", "q.c", "ptr.c", "counter"],
    "uint16": ["x.tag", "ptr.tag", "global.tag"],
    "int32": ["x.items[{}]", "ptr.items[{}]", "arr[{}]", "s[{}]", "global.items[{}]"],
}
VALUE_STATEMENTS = [
    *("p, q = q, p", "p = pair{{int8(p.c), p.b, int64(p.a)}}", "q = p.swapped()", "x, y = y, x", "x = y.rotated()"),
    *("*ptr = x", "ptr = &x", "ptr = &global", "ptr, ptr.tag = &y, {uint16}", "x.pair, q = q, x.pair", "arr = x.items"),
    *("x.items, arr = arr, x.items", "s = append(s[:4], {int32}, {int32})", "copy(s[1:], s)", "s = s[len(s)-4:]"),
    *("face = q", "face = ptr", "face = &x", "p.c, q.a = two({int8}, {int64})", "copy(arr[:], ptr.items[1:])"),
    *("text = text[len(text)/2:] + string(rune({int32}))", "y = block{{items: arr, tag: {uint16}}}"),
    "if held, ok := face.(pair); ok {{ q = held.swapped() }}",
    "for i, v := range arr {{ arr[3-i] += v }}",
    "for i, r := range text {{ q.c += int64(i) * int64(r) }}",
    "_, y, q.c = many({int8}, {uint16}, 1.5, p, x, {int64}, 2, 3, 4, {int64}, 6, 7, 8, 9, 10, 11, {int64}, {uint8})",
]


def bits_of(type):
    return int(type.lstrip("uintfloa") or 64)


class Function:
    def __init__(self, rng):
        self.rng = rng
        self.variables = {type: [f"{type}_{n}" for n in range(rng.randint(1, 4))] for type in NUMBERS}
        self.loops = 0

    def constant(self, type):
        if type in FLOATS:
            return f"{type}({self.rng.choice([0.5, -1.25, 3, 1e-3, 1e10, 16777217, 0.1])})"
        bits = bits_of(type)
        value = self.rng.choice([0, 1, 2, 7, -1, 1 << bits - 1, (1 << bits - 1) - 1, 4095, self.rng.getrandbits(bits)])
        value %= 1 << bits
        return f"{type}({value - (value >> bits - 1 << bits) * (type[0] == 'i')})"

    def place(self, type):
        return self.rng.choice(self.variables[type] * 2 + PLACES.get(type, [])).format(f"{self.variable('uint8')}&3")

    def variable(self, type):
        return self.rng.choice(self.variables[type])

    def operand(self, type, depth):
        return self.constant(type) if self.rng.random() < 0.25 else self.expression(type, depth)

    def expression(self, type, depth=3):
        """Never a constant, which could overflow."""
        if depth <= 0 or self.rng.random() < 0.1:
            return self.place(type)
        return (self.float if type in FLOATS else self.integer)(type, depth - 1)

    def float(self, type, depth):
        rng, x = self.rng, self.expression(type, depth)
        kind = rng.randrange(5)
        if kind < 2:  # a conversion keeps a product from being fused
            return f"{type}({x} {rng.choice('+-*/')} {self.operand(type, depth)})"
        if kind == 2:
            return f"{type}({self.expression(rng.choice(NUMBERS), depth)})"
        return f"(-{x})" if kind == 3 else f"{rng.choice(['min', 'max'])}({x}, {self.operand(type, depth)})"

    def integer(self, type, depth):
        rng, x = self.rng, self.expression(type, depth)
        kind = rng.randrange(12)
        if kind < 4:
            return f"({x} {rng.choice(['+', '-', '*', '&', '|', '^', '&^'])} {self.operand(type, depth)})"
        if kind == 4:
            divisor = rng.choice([f"({self.expression(type, depth)} | 1)", "1", "2", "3", "64", f"^{type}(0)"])
            return f"({x} {rng.choice('/%')} {divisor})"
        if kind == 5:
            count = self.expression(rng.choice(INTEGERS[1::2]), depth)
            count = rng.choice([count, f"({count} & 71)", str(rng.choice([0, 1, 7, 8, 31, 32, 63, 64, 200]))])
            return f"({x} {rng.choice(['<<', '>>'])} {count})"
        if kind == 6:
            return f"({rng.choice('-^')}{x})"
        if kind < 9:
            return f"{type}({self.expression(rng.choice(INTEGERS), depth)})"
        if kind == 9:
            return f"{rng.choice(['min', 'max'])}({x}, {self.operand(type, depth)})"
        return f"{type}({self.call(depth)})" if kind == 10 else f"same({x})"

    def call(self, depth):
        word, half = self.expression("uint64", depth), self.expression("uint32", depth)
        simple = ["Len64", "TrailingZeros64", "OnesCount64", "Reverse64", "ReverseBytes64"]
        return self.rng.choice(
            [
                *("tick()", f"face.area(int64({word}))", f"sum(int32({half}), arr[1])", "bump()"),
                *(f"bits.RotateLeft32({half}, int({word}))", f"bits.RotateLeft64({word}, 13)"),
                *(f"bits.{self.rng.choice(simple)}({word})", f"bits.Rem64({word}, {word}, {word}|1)"),
            ]
        )

    def condition(self, depth=2):
        rng = self.rng
        if depth and rng.random() < 0.3:
            both = rng.choice([" && ", " || "]).join(self.condition(depth - 1) for _ in range(2))
            return f"{rng.choice(['', '!'])}({both})"
        if rng.random() < 0.15:
            return rng.choice(["p == q", "x != y", "arr == x.items", 'text < "l"', "face == shape(p)"])
        type = rng.choice(NUMBERS)
        return f"{self.expression(type, 2)} {rng.choice(['<', '<=', '==', '!=', '>', '>='])} {self.operand(type, 1)}"

    def __getitem__(self, type):
        return self.expression(type, 1)

    def block(self, depth):
        return "{\n" + "".join(self.statement(depth - 1) + "\n" for _ in range(self.rng.randint(1, 4))) + "}"

    def statement(self, depth):
        rng = self.rng
        kind, type = rng.randrange(14 if depth > 0 else 9), rng.choice(NUMBERS)
        if kind < 3:
            return f"{self.place(type)} = {self.expression(type)}"
        if kind < 5:
            type = rng.choice(INTEGERS)
            return f"{self.place(type)} {rng.choice(['+', '-', '*', '^', '|'])}= {self.expression(type)}"
        if kind == 5:
            return f"{self.place(type)}, {self.place(type)} = {self.expression(type, 1)}, {self.expression(type, 1)}"
        if kind < 8:
            return rng.choice(VALUE_STATEMENTS).format_map(self)
        if kind == 8:
            return f"if {self.condition()} {{ {rng.choice(['break', 'continue'])} }}" if self.loops else "tick()"
        if kind < 11:
            return f"if {self.condition()} {self.block(depth)} else {self.block(depth)}"
        if kind == 11:
            first, second = self.block(depth), self.block(depth)
            return (
                f"switch {self.expression('uint8', 1)} & 3 {{\ncase 0, 2:\n{first}\nfallthrough\ncase 1:\n{second}\n}}"
            )
        return self.loop(depth)

    def loop(self, depth):
        self.loops += 1
        head = self.rng.choice(["i := 0; i < 3; i++", "i := range 2", "i := range s[:2]", "i := range upTo(2)"])
        text = f"for {head} {{\n{self.variable('int')} += i\n{self.block(depth)}\n}}"
        self.loops -= 1
        return text

    def text(self, name):
        names = [(type, name) for type, names in self.variables.items() for name in names]
        declared = "".join(f"\t{name} := {self.constant(type)}\n" for type, name in names)
        closure = f"\tbump := func() int64 {{ {self.variable('int32')}++; return 1 }}\n\t_, _ = bump, face\n"
        body = "".join(self.statement(3) + "\n" for _ in range(12))
        shown = f"\tprintln({', '.join(name for _, name in names)})\n"
        return f"func {name}() {{\n{declared}{AGGREGATES}{closure}{body}{shown}{FINISH}}}\n"


def program(seed, functions):
    rng = random.Random(seed)
    texts = [Function(rng).text(f"f{n}") for n in range(functions)]
    return PRELUDE + "\n".join(texts) + f"func main() {{ {'; '.join(f'f{n}()' for n in range(functions))} }}\n"
