"""Random packages whose variables depend on the order of initialisation, through calls, aliases and `init`."""

import random

PRELUDE = """type T struct{ N int; Q *int }
func NewT(n int) *T { return &T{n, new(int)} }
func (t *T) Add(n int) int { t.N += n; return t.N }
func Counter(n int) func() *int { return func() *int { return &n } }
func Keep(p *int) func() *int { return func() *int { return p } }
type Names struct{ %s int }
"""


class Package:
    """`files` are those of the package and of one that it imports. `calls` are functions to call, in that order."""

    def __init__(self, seed, path):
        self.rng = rng = random.Random(seed)
        self.cells = []  # expressions for each integer that the variables so far lead to
        self.pointers, self.slices, self.functions = [], [], []
        self.names = [f"V{number}" for number in range(rng.randint(5, 10))]
        self.declarations = []
        self.imported = None  # the declarations of the other package, once those are complete
        first_own = rng.choice([self.names[0], self.names[len(self.names) // 2]])
        for name in self.names:
            if name == first_own:
                self.add_inits()
                self.imported, self.declarations = self.declarations, []
            if self.cells and rng.random() < 0.5:
                self.add_function()
            self.add_variable(name)
        self.add_inits()
        self.calls = [f"G{number}" for number in range(len(self.cells))]
        for name, cell in zip(self.calls, self.cells, strict=True):
            self.declarations.append(f"func {name}() int {{ {self.change() * (rng.random() < 0.25)}return {cell} }}")
        for each in self.imported, self.declarations, self.calls:
            rng.shuffle(each)
        self.files = {
            "p.go": "\n".join(["package p", f'import . "{path}/lib"', "type own struct{ T }", *self.declarations]),
            "lib/lib.go": "\n".join(["package lib", PRELUDE % ", ".join(self.names), *self.imported]),
        }

    def add_inits(self):
        count = self.rng.randrange(3) if self.cells else 0
        self.declarations += [f"func init() {{ {self.change()} }}" for _ in range(count)]

    def change(self):
        cell, added = self.rng.choice(self.cells), self.rng.choice([*self.cells, "1", "2"])
        if "()" in cell or self.rng.random() < 0.2:  # The spec leaves the order of a call and a plain read open.
            return f"{{ a := {added}; p := &{cell}; *p = *p*3 + a }}; "
        return f"{cell} = {cell}*3 + 1; "

    def value(self):
        rng = self.rng
        mention = f"(Names{{}}).{rng.choice(self.names)} + 4"  # has a variable's name, but does not refer to it
        return rng.choice(rng.choice([[str(rng.randrange(9)), mention], self.cells, self.functions]) or ["7"])

    def add_function(self):
        name = f"F{len(self.functions)}"
        body = f"{self.change() * self.rng.randrange(2)}a := {self.value()}; return a + {self.rng.choice(self.cells)}"
        type = "T" if self.imported is None else "own"
        receiver, call = self.rng.choice([("", f"{name}()"), (f"({type}) ", f"{type}{{}}.{name}()")])
        self.declarations.append(f"func {receiver}{name}() int {{ {body} }}")
        self.functions.append(call)

    def add_variable(self, name):
        rng = self.rng
        pointers = [f"NewT({self.value()})", *self.pointers[-1:]]
        pointers += [f"&T{{{self.value()}, &{rng.choice(self.cells)}}}"] if self.cells else []
        slices = [f"[]int{{{self.value()}, 2}}", *(f"{each}[0:]" for each in self.slices[-2:])]
        address = f"&{rng.choice(self.cells)}" if self.cells else "new(int)"
        closures = [f"Counter({self.value()})", f"Keep({address})", f"func() *int {{ return {address} }}"]
        value, cells, kind = rng.choice(
            [
                (f"= {self.value()}", [name], []),
                (f"= {rng.choice(pointers)}", [f"{name}.N", f"*{name}.Q"], self.pointers),
                (f"= {rng.choice(slices)}", [f"{name}[0]"], self.slices),
                (f"= [2]int{{{self.value()}, 1}}", [f"{name}[0]"], []),
                (f"= any({address})", [f"*{name}.(*int)"], []),
                (f"= {rng.choice(closures)}", [f"*{name}()"], []),
                ("T", [f"{name}.N"], []),
            ]
        )
        self.declarations.append(f"var {name} {value}")
        if value == "T":
            self.functions.append(f"{name}.Add(2)")
        self.cells += cells
        kind.append(name)
