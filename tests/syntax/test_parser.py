"""Valid Go gives the right tree."""

import pytest

from gotool.source import FileSet, SourceError, SourceFile
from gotool.syntax import nodes
from gotool.syntax.comments import comments, doc_lines
from gotool.syntax.parser import parse_expr, parse_file
from gotool.syntax.printer import expr_string


def parse(text, **options):
    return parse_file(FileSet(), SourceFile("x.go", text), **options)


def expression(text):
    return parse_expr(FileSet(), SourceFile("x.go", text))


def statement(text):
    return parse(f"package p\nfunc f() {{ {text} }}").decls[0].body.stmts[0]


def bracketed(x):
    match x:
        case nodes.Binary():
            return f"({bracketed(x.x)} {x.op} {bracketed(x.y)})"
        case nodes.Unary():
            return f"({x.op}{bracketed(x.x)})"
        case nodes.Star():
            return f"(*{bracketed(x.x)})"
        case nodes.ChanType():
            return f"({x.direction} {bracketed(x.elem)})"
    return expr_string(x)


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("a + b*c - d", "((a + (b * c)) - d)"),
        ("a || b && c == d | e << f", "(a || (b && (c == (d | (e << f)))))"),
        ("-a.b * *c &^ ^d", "(((-a.b) * (*c)) &^ (^d))"),
        ("0xe+1e+1", "(0xe + 1e+1)"),
        ("<-chan int", "(<-chan int)"),
        ("<-chan int(c)", "(<-chan int(c))"),
        ("<-chan <-chan int", "(<-chan (<-chan int))"),
        ("chan <-chan int", "(chan<- (chan int))"),
    ],
)
def test_grouping(text, grouped):
    assert bracketed(expression(text)) == grouped


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("f( a,b... , )", "f(a, b...)"),
        ("x[ 1: ][:2:3].( T )", "x[1:][:2:3].(T)"),
        ("[...]int{1,2}", "[...]int{…}"),
        ("map[string][]*T{}", "map[string][]*T{}"),
        ("func(a,b int,c ...T)(error){return nil}", "(func(a, b int, c ...T) error literal)"),
        ("struct{a,b int `tag`; *T}", "struct{a, b int; *T}"),
        ("interface{m(int)(x int); ~int|p.T[A,B]}", "interface{m(int) (x int); ~int | p.T[A, B]}"),
    ],
)
def test_printing(text, printed):
    x = expression(text)
    assert expr_string(x) == printed
    assert (x.pos, x.end) == (1, len(text) + 1)


@pytest.mark.parametrize(
    ("declaration", "params"),
    [
        ("T[P any] int", ["P any"]),
        ("T[P, Q ~int] = int", ["P,Q ~int"]),
        ("T[P []int] int", ["P []int"]),
        ("T[P *C,] int", ["P *C"]),
        ("T[P *[]int] int", ["P *[]int"]),
        ("T[P *C | ~int] = int", ["P *C | ~int"]),
        ("T[P ([]int)] int", ["P ([]int)"]),
        ("T[N]int", None),
        ("T[N * M]int", None),
        ("T[len([2]int{1, 2})]int", None),
        ("T[p.N]int", None),
    ],
)
@pytest.mark.parametrize("form", ["type %s", "type (A struct{a int; b [n]int}; %s)"])
def test_type_parameters_or_array_length(form, declaration, params):
    found = parse("package p;" + form % declaration).decls[0].specs[-1].type_params
    assert (found and [f"{','.join(n.name for n in f.names)} {expr_string(f.type)}" for f in found.fields]) == params


def test_a_field_is_an_array_or_an_instance():
    fields = expression("struct{a [N]int; T[int]; b []T[int] `x`}").fields.fields
    shapes = [(len(field.names), type(field.type)) for field in fields]
    assert shapes == [(1, nodes.ArrayType), (0, nodes.Index), (1, nodes.ArrayType)]


def test_a_brace_after_a_name_in_a_header_opens_the_block():
    assert expr_string(statement("if x == T {}").cond) == "x == T"
    assert expr_string(statement("if x == (T{}) {}").cond) == "x == (T{})"
    assert expr_string(statement("for range []int{1} {}").x) == "[]int{…}"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("switch v := x.(type) { case int, nil: f(v) }", nodes.TypeSwitch),
        ("switch f(); { default: }", nodes.Switch),
        ("select { case a, ok := <-c: case c <- 1: ; default: g() }", nodes.Select),
        ("for i := 0; ; {}", nodes.For),
        ("for k, v = range m {}", nodes.Range),
        ("c <--\nb", nodes.Send),
        ("L:", nodes.Labeled),
        ("x &^= 1", nodes.Assign),
        ("x/* a\nb */y", nodes.ExprStmt),
    ],
)
def test_statements(text, kind):
    assert type(statement(text)) is kind


def test_long_input_takes_no_stack():
    assert len(expr_string(expression("+".join(["a"] * 20_000)))) == 20_000 * 4 - 3
    assert len(expression("T{" + "1," * 100_000 + "}").elements) == 100_000
    chain = statement("if a {}" + " else if a {}" * 15_000)
    assert sum(isinstance(node, nodes.If) for node in chain.walk()) == 15_001
    assert chain.end > chain.pos


def test_nesting_has_a_limit():
    assert type(statement("f(func() {" * 1000 + "})" * 1000)) is nodes.ExprStmt
    with pytest.raises(SourceError, match="exceeded max nesting depth"):
        expression("(" * 200_000)


def test_skipping_bodies_minds_braces_in_strings_and_comments():
    text = (
        "package p\nfunc f() {\n\ts := `\n}\nfunc no() {`; _ = '}' // }\n/* { */ if {{ bad }}\n}\n"
        "func bodyless()\nvar v = [...]int{1, 2}\nfunc g() struct {\n\ta int\n} { return 0 }\n"
    )
    f, bodyless, v, g = parse(text, skip_bodies=True).decls
    assert (f.body.stmts, bodyless.body) == ([], None)
    assert len(v.specs[0].values[0].elements) == 2
    assert expr_string(g.type) == "func() struct{a int}"
    assert text[g.pos - 1 : g.end - 1].endswith("{ return 0 }")


def test_comments():
    file = parse(
        '// Doc.\r\npackage p\nvar s = "// no" // after\n// far\n\n// f is.\n//go:noescape\nfunc f()\n'
        "type T struct {\n\t/* a\n\tb */\n\tx int\n}\n"
    )
    assert len(comments(file)) == 6
    assert doc_lines(file, file) == ["// Doc."]
    assert doc_lines(file, file.decls[0]) == []
    assert doc_lines(file, file.decls[1]) == ["// f is.", "//go:noescape"]
    assert doc_lines(file, file.decls[2].specs[0].type.fields.fields[0]) == ["/* a", "\tb */"]


def test_line_directives_redirect_positions():
    fileset = FileSet()
    text = "package p\n//line gen.y:40\n\nvar a, /*line :7:3*/b int\nvar s = `\n//line no:1\n`\nvar c int"
    names = [n for n in parse_file(fileset, SourceFile("x.go", text)).walk() if isinstance(n, nodes.Ident)]
    places = {name.name: str(fileset.position(name.pos)) for name in names}
    assert [places[name] for name in "pabc"] == ["x.go:1:9", "gen.y:41:5", "gen.y:7:3", "gen.y:11:5"]
