"""One careful caller must not vouch for assembly that a careless one reaches in a way that is easy to miss."""

import pytest
from twinned import verify, write

EIGHT_BYTES = "MOV p+0(FP), R4 | MOV (R4), R6 | MOV R6, ret+8(FP)"
COMMON = """import "sync"
import "sync/atomic"
var once sync.Once
var _ atomic.Value
type kernel func(*byte) uint64
type impl struct { name string; get kernel }
func Careful(p *[8]byte) uint64 { return f(&p[0]) }
"""
WAYS = {  # how the value is stored, and how it is then called
    "variable": ("var v kernel; func init() { v = f }", "v"),
    "literal": ("var v kernel; func init() { v = func(p *byte) uint64 { return f(p) } }", "v"),
    "two at once": ("var u, v kernel; func init() { v, u = f, nil }", "v"),
    "local": ("var v kernel; func init() { var a kernel = f; b := a; v = b }", "v"),
    "element": ("var v [1]kernel; func init() { v[0] = f }", "v[0]"),
    "append": ("var v []kernel; func init() { v = append(v, f) }", "v[0]"),
    "struct": ('var v impl; func init() { v = impl{"", f} }', "v.get"),
    "field": ("var v impl; func init() { v.get = f }", "v.get"),
    "table": ('var t = []impl{{"", f}}; var v kernel; func init() { for _, e := range t { v = e.get } }', "v"),
    "result": ("var v kernel; func pick() kernel { return f }; func init() { v = pick() }", "v"),
    "argument": ("var v kernel; func set(k kernel) { v = k }; func init() { set(f) }", "v"),
    "method": (
        "type m int; func (m) do(p *byte) uint64 { return f(p) }; var v kernel; func init() { v = m(0).do }",
        "v",
    ),
    "once": ("var v kernel; func init() { once.Do(func() { v = f }) }", "v"),
    "atomic": ("var v atomic.Value; func init() { v.Store(kernel(f)) }", "v.Load().(kernel)"),
    "swap": ("var v atomic.Value; func init() { v.CompareAndSwap(nil, kernel(f)) }", "v.Load().(kernel)"),
    "unnamed struct": ("var v = struct{ sum kernel }{}; func init() { v.sum = f }", "v.sum"),
    "embedded": ("var v struct{ kernel }; func init() { v.kernel = f }", "v.kernel"),
    "type parameter": ("type box[T any] struct{ it T }; var v box[kernel]; func init() { v.it = f }", "v.it"),
    "empty interface": ("var v interface{}; func init() { v = kernel(f) }", "v.(kernel)"),
    "interface": (
        "func (k kernel) do(p *byte) uint64 { return k(p) }; var v interface{ do(*byte) uint64 }\n"
        "func init() { v = kernel(f) }",
        "v.do",
    ),
    "named result": ("var v kernel; func pick() (k kernel) { k = f; return }; func init() { v = pick() }", "v"),
    "pointer": ("var v kernel; func init() { p := &v; q := p; *q = f }", "v"),
    "output": ("var v kernel; func set(n int, p *kernel) { *p = f }; func init() { set(1, &v) }", "v"),
    "slice": ("var v [2]kernel; func fill(s []kernel) { s[1] = f }; func init() { fill(v[:]) }", "v[1]"),
    "copy": ("var v [1]kernel; func init() { copy(v[:], []kernel{f}) }", "v[0]"),
    "setter": ("var v kernel; var set = func(k kernel) { v = k }; func init() { set(f) }", "v"),
    "local setter": ("var v kernel; func init() { set := func(n int, k kernel) { v = k }; set(1, f) }", "v"),
}


def status_of(tmp_path, api):
    write(tmp_path, "arm64", EIGHT_BYTES, ours="func f(p *byte) uint64", api=COMMON + api)
    return verify(tmp_path).exit_status


@pytest.mark.parametrize(("least", "status"), [(8, 0), (1, 1)])
@pytest.mark.parametrize("way", WAYS)
def test_a_value_that_init_stores(tmp_path, way, least, status):
    stored, called = WAYS[way]
    first = f"func First(p []byte) uint64 {{ if len(p) < {least} {{ return 0 }}; return {called}(&p[0]) }}"
    assert status_of(tmp_path, f"{stored}\n{first}") == status


@pytest.mark.parametrize(("least", "status"), [(8, 0), (1, 1)])
@pytest.mark.parametrize(
    "made", ["return &Reader{get: f}", "return &Reader{f}", "r := new(Reader); r.get = f; return r"]
)
def test_a_value_that_a_constructor_stores(tmp_path, made, least, status):
    api = f"""type Reader struct {{ get kernel }}
func New() *Reader {{ {made} }}
func (r *Reader) First(p []byte) uint64 {{ if len(p) < {least} {{ return 0 }}; return r.get(&p[0]) }}"""
    assert status_of(tmp_path, api) == status


@pytest.mark.parametrize(("name", "status"), [("kernelOf", 0), ("KernelOf", 4)])
def test_a_value_that_other_packages_get_may_be_called_with_anything(tmp_path, name, status):
    assert status_of(tmp_path, f"func {name}() func(*byte) uint64 {{ return f }}") == status


@pytest.mark.parametrize(("field", "status"), [("get", 0), ("Get", 4)])
def test_so_may_one_in_an_exported_field(tmp_path, field, status):
    assert status_of(tmp_path, f"type T struct{{ {field} kernel }}\nfunc New() T {{ return T{{f}} }}") == status


def test_so_may_one_in_a_variable_of_another_package(tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "other.go").write_text("package other\n\nvar Get func(*byte) uint64\n")
    write(tmp_path, "arm64", EIGHT_BYTES, ours="func f(p *byte) uint64", api=COMMON)
    (tmp_path / "set.go").write_text('package p\n\nimport "m/other"\n\nfunc Register() { other.Get = f }\n')
    assert verify(tmp_path).exit_status == 4


@pytest.mark.parametrize(("least", "status"), [(8, 0), (1, 4)])
def test_so_may_a_caller_that_has_a_link_name(tmp_path, least, status):
    first = f"func first(p []byte) uint64 {{ if len(p) < {least} {{ return 0 }}; return f(&p[0]) }}"
    write(tmp_path, "arm64", EIGHT_BYTES, ours="func f(p *byte) uint64", api=COMMON)
    (tmp_path / "linked.go").write_text(f'package p\n\nimport _ "unsafe"\n\n//go:linkname first\n{first}\n')
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ("return n > 0 && Fast && f(&p[0]) > 0", 4),
        ("return n > 0 &&\nFast &&\nf(&p[0]) > 0", 4),
        ("last := func() bool { return f(&p[0]) > 0 }; return Fast && last()", 4),
        ("if Fast { go f(&p[0]) }; return true", 4),
        ("const fast = false; return fast && f(&p[0]) > 0", 0),
        ('return n > 0 /* é, f(&p[1]) */ && len("f(") > 3', 0),
    ],
)
def test_a_call_that_is_made_does_not_stand_for_one_beside_it(tmp_path, rest, status):
    first = "func First(p []byte) bool { n := len(p); if n >= 8 { return f(&p[0]) > 0 }; "
    assert status_of(tmp_path, f"var Fast bool\n{first}{rest} }}") == status


@pytest.mark.parametrize(("least", "switch", "status"), [(8, "true", 0), (1, "true", 1), (1, "false", 4)])
@pytest.mark.parametrize("called", ["f(&p[0])", "get(p)", "stored(&p[0])", "table[0].get(&p[0])"])
def test_a_call_that_no_input_leads_to_leaves_it_undecided(tmp_path, called, least, switch, status):
    api = f"""var Fast = {switch}
var stored, table = f, []impl{{{{"", f}}}}
func get(p []byte) uint64 {{ return f(&p[0]) }}
func Whole(p *[8]byte) uint64 {{ return get(p[:]) }}
func First(p []byte) uint64 {{
\tif Fast && len(p) >= {least} {{
\t\treturn {called}
\t}}
\treturn 0
}}"""
    assert status_of(tmp_path, api) == status


def test_such_a_call_does_not_matter_above_a_wrapper_that_is_safe(tmp_path):
    api = """var Fast bool
func get(p []byte) uint64 { if len(p) < 8 { return 0 }; return f(&p[0]) }
func First(p []byte) uint64 {
\tif Fast {
\t\treturn get(p)
\t}
\treturn 0
}"""
    assert status_of(tmp_path, api) == 0


@pytest.mark.parametrize(
    ("shown", "status"),
    [("", 0), ("type T struct{ in }", 4), ("var Default interface{ First([]byte) uint64 } = in{}", 4)],
)
def test_the_method_of_an_unexported_type_may_be_open_to_other_packages(tmp_path, shown, status):
    api = f"""type in struct{{}}
func (in) First(p []byte) uint64 {{ return f(&p[0]) }}
func Use(p *[8]byte) uint64 {{ return in{{}}.First(p[:]) }}
{shown}"""
    assert status_of(tmp_path, api) == status
