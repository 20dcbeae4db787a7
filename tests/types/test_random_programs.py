"""Random generic calls and random embeddings get go/types' messages. Assigning to a bool makes each type show."""

import random
import re
import subprocess
from pathlib import Path

import pytest

import gotool

PRELUDE = """package p
type I int
type S []int
type A = []int
type C chan int
type L[T any] []T
type B[T any] struct{ v T }
type GA[T any] = []T
type Get[T any] interface{ Get() T }
type GI interface{ Get() int }
type GS interface{ Get() int; Set(int) }
type E struct{ B[int] }
type Num interface{ ~int | ~float64 }
func (b B[T]) Get() T { return b.v }
func (b *B[T]) Set(T) {}
func (I) Get() int { return 0 }
func (*I) Set(int) {}
func id[X any](x X) X { return x }
func first[X ~[]Y, Y any](x X) (y Y) { return }"""
CONCRETE = ["int", "string", "byte", "I", "S", "A", "C", "any", "GI", "GS", "E", "*I", "B[int]", "*B[string]"]
LITERALS = ["[]@", "*@", "map[string]@", "chan @", "func(@) @"]
SHAPES = [*LITERALS, "<-chan @", "L[@]", "B[@]", "GA[@]", "Get[@]", "struct{a @}", "interface{Get() @}"]
CONSTRAINTS = [
    *["any"] * 8,
    *("comparable", "Num", "Get[@]", "interface{*@; Set(@)}", "int|string", "S|[]int", "interface{comparable; GI}"),
    *(form.format(literal) for literal in LITERALS for form in ("~{}", "interface{{{}}}")),
]


def fill(rng, template, params, depth):
    def some_type(_):
        if depth and rng.random() < 0.6:
            return fill(rng, rng.choice(SHAPES), params, depth - 1)
        return rng.choice(params if params and rng.random() < 0.7 else CONCRETE)

    return re.sub("@", some_type, template)


def generic_call(rng, number):
    params = ["P", "Q", "R"][: rng.randint(1, 3)]
    declared = ", ".join(f"{p} {fill(rng, rng.choice(CONSTRAINTS), [q for q in params if q != p], 0)}" for p in params)
    wanted = [fill(rng, "@", params, 2) for _ in range(rng.randint(1, 3))]
    intended = {param: fill(rng, "@", [], 1) for param in params}
    given = [re.sub(r"\b[PQR]\b", lambda found: intended[found[0]], type) for type in wanted]
    variables = [f"a{at} {type if rng.random() < 0.7 else fill(rng, '@', [], 2)}" for at, type in enumerate(given)]
    others = ["1", "2.5", '"s"', "nil", "id", "first"]
    args = [f"a{at}" if rng.random() < 0.85 else rng.choice(others) for at in range(len(wanted))]
    yield f"func f{number}[{declared}]({', '.join(wanted)}) (_ func({', '.join(params)})) {{ return }}"
    yield f"func _({', '.join(variables)}) {{ var _ bool = f{number}({', '.join(args)}) }}"


def embeddings(rng, number):
    names, members = [f"T{number}_{at}" for at in range(5)], ["Get", "Set", "get", "v"]
    for at, name in enumerate(names):
        embedded = rng.sample([*names[:at], "I", "GS", "B[int]"], rng.randint(0, 3))
        field, *methods = rng.sample(members, rng.randint(1, 3))
        fields = [("*" if type != "GS" and rng.random() < 0.3 else "") + type for type in embedded]
        yield f"type {name} struct{{ {'; '.join([*fields, *[f'{field} []int'] * rng.randrange(2)])} }}"
        for method in methods:
            yield f"func ({rng.choice(['', '*'])}{name}) {method}{rng.choice(['() int', '(int)'])} {{ panic(0) }}"
    for _ in range(8):
        member = rng.choice(members)
        use = rng.choice([f"bool = x.{member}", f"bool = f().{member}", "GI = x", "GS = x", "bool = x == x"])
        type = rng.choice(["", "*"]) + rng.choice(names)
        yield f"func _(x {type}, f func() {type}) {{ var _ {use} }}"


@pytest.mark.parametrize(("generate", "count"), [(generic_call, 1500), (embeddings, 150)])
def test_against_go(go, tmp_path, generate, count):
    rng = random.Random(1)
    lines = [*PRELUDE.split("\n"), *(line for number in range(count) for line in generate(rng, number))]
    path, oracle = tmp_path / "p.go", Path(__file__).parent.parent / "checker" / "oracle.go"
    path.write_text("\n".join(lines))
    output = subprocess.check_output([go, "run", oracle, f"{path.name}=go1.27"], cwd=tmp_path, text=True)
    expected = set(output.splitlines()[1:])
    diagnostics = gotool.check(source={"p.go": path.read_text()}).diagnostics
    found = {f"{each.position}: {each.message} [{each.code}]" for each in diagnostics}
    assert len(expected) > count // 2
    assert found == expected
