"""An entry is compared with its twin wherever its answer goes."""

import pytest
from twinned import verify, write

LAST_BYTE = "MOV p+0(FP), R4 | LOADB 7(R4), R6 | MOV R6, ret+8(FP)"
HIDDEN = "type R struct{ v uint64 }\nfunc New() *R { return &R{} }\nfunc (r *R) Add(p *[8]byte) { r.v += ANSWER }\n"
APIS = {
    "pointer": "func Get(p *[8]byte) *uint64 { v := ANSWER; return &v }",
    "pointer and error": "type R struct{ V int }\nfunc Get(p *[8]byte) (*R, error) { return &R{int(ANSWER)}, nil }",
    "exported field": "type R struct{ V uint64; n int }\nfunc Get(p *[8]byte) *R { return &R{V: ANSWER} }",
    "count": HIDDEN + "func (r *R) Count() int { return int(r.v) }",
    "marshalled": HIDDEN + "func (r *R) MarshalBinary() ([]byte, error) { return []byte{byte(r.v)}, nil }",
    "sponge": HIDDEN + "func (r *R) Read(b []byte) (int, error) { b[0] = byte(r.v); return 1, nil }",
    "argument": """type R struct{ v uint64 }
func New() *R { return &R{} }
func (r *R) Uint64() uint64 { return r.v }
func Set(r *R, p *[8]byte) { r.v = ANSWER }""",
    "second result": """type R struct{ v uint64 }
func (r *R) Uint64() uint64 { return r.v }
func (r *R) FillBytes(b []byte) []byte { b[0] = byte(r.v); return b }
func Get(p *[8]byte) (x, y *R) { return &R{}, &R{ANSWER} }""",
    "writer": 'import "io"\nfunc Put(w io.Writer, p *[8]byte) { w.Write([]byte{byte(ANSWER)}) }',
    "stream": """import "io"
type W struct { w io.Writer; held []byte }
func NewWriter(w io.Writer) *W { return &W{w: w} }
func (w *W) Put(p *[8]byte) { w.held = append(w.held, byte(ANSWER)) }
func (w *W) Close() error { _, err := w.w.Write(w.held); return err }""",
}


def verified(folder, body, api, pure=None):
    ours = api.replace("ANSWER", "f(&p[0])") + "\nfunc f(p *byte) uint64"
    write(folder, "arm64", body, ours=ours, pure=(pure or api).replace("ANSWER", "uint64(p[7])"))
    return verify(folder)


@pytest.mark.parametrize("api", APIS)
def test_a_wrong_answer_shows(tmp_path, api):
    right = verified(tmp_path, LAST_BYTE, APIS[api])
    assert right.ok and right.functions[0].compared_with, right
    wrong = verified(tmp_path, LAST_BYTE.replace("7(", "6("), APIS[api])
    assert [each.code for each in wrong.findings] == ["wrong-result"], wrong


def test_names_and_sizes_may_differ_between_builds(tmp_path):
    api = """type R struct {{ V uint64; Kernel string; Width int; n int }}
func (r *R) Lanes() int {{ return {0} }}
func Get(p *[8]byte) *R {{ return &R{{V: ANSWER, Kernel: "{0}", Width: {0}}} }}"""
    result = verified(tmp_path, LAST_BYTE, api.format(4), api.format(1))
    assert result.ok and result.functions[0].compared_with, result


def test_so_may_the_pieces_in_which_a_reader_gives_its_output(tmp_path):
    read = "func (r *R) Read(b []byte) (int, error) {{ return copy(b, []byte{{{}}}), nil }}"
    result = verified(
        tmp_path, LAST_BYTE, HIDDEN + read.format("byte(r.v), byte(r.v)"), HIDDEN + read.format("byte(r.v)")
    )
    assert result.ok and result.functions[0].compared_with, result


def test_a_function_that_random_contents_leave_idle_is_compared_on_the_others(tmp_path):
    body = "MOV p+0(FP), R4 | MOV (R4), R5 | IFNONZERO done | MOV $1, R6 | MOVB R6, (R4) | done:"
    ours = "func f(p *byte)\nfunc Mark(p *[8]byte) { f(&p[0]) }"
    write(tmp_path, "arm64", body, ours=ours, pure="func Mark(p *[8]byte) { if *p == [8]byte{} { p[0] = 1 } }")
    result = verify(tmp_path)
    assert result.ok and result.functions[0].compared_with, result
