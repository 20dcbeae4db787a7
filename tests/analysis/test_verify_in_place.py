"""Assembly that is only right while its output and its input are apart."""

import pytest
from twinned import verify, write

# Inverts words, and then the last eight bytes once more. It needs at least a word.
AGAIN = """MOV dst+0(FP), R4 | MOV src+24(FP), R6 | MOV src_len+32(FP), R5 | ADD $-8, R5 | ADD R5, R4, R8
    | ADD R5, R6, R9 | {early} | loop: | MOVD.P 8(R6), R7 | MVN R7, R7 | MOVD.P R7, 8(R4) | SUBS $8, R5 | BGE loop
    | {late} | MVN R10, R10 | MOV R10, (R8)"""
LAST = "MOV (R9), R10"
RIGHT, WRONG = AGAIN.format(early=LAST, late="NOOP"), AGAIN.format(early="NOOP", late=LAST)
SLOW = "func slow(dst, src []byte) { for i, b := range src { dst[i] = ^b } }"
OURS = """func f(dst, src []byte)
func invert(dst, src []byte) { if dst = dst[:len(src)]; len(src) < 8 { slow(dst, src) } else { f(dst, src) } }"""
PURE = "func invert(dst, src []byte) { slow(dst[:len(src)], src) }"


def verify_api(folder, body, api):
    write(folder, "arm64", body, ours=OURS, pure=PURE, shared=SLOW, api=api)
    return verify(folder)


def codes(result):
    return [each.code for each in result.findings]


@pytest.mark.parametrize(
    "doc",
    [
        "Dst and src must overlap entirely or not at all.",
        "dst may alias src.",
        "The slices can be\n// the same slice.",
        "It may be used in place. They must not overlap partially.",
    ],
)
def test_the_documentation_allows_one_buffer(tmp_path, doc):
    api = f"// Invert inverts. {doc}\nfunc Invert(dst, src []byte) {{ invert(dst, src) }}"
    assert verify_api(tmp_path, RIGHT, api).ok
    (finding,) = verify_api(tmp_path, WRONG, api).findings
    assert finding.code == "overlap" and "when dst and src are the same buffer" in finding.message
    assert finding.notes[0].endswith(" same:dst")


@pytest.mark.parametrize(
    "doc",
    [
        "",
        "dst and src may not overlap.",
        "dst must not alias src.",
        "They may overlap only if src is a whole number of words.",
        "src and spare may overlap.",
        "It changes dst in place.",
    ],
)
def test_otherwise_the_buffers_stay_apart(tmp_path, doc):
    api = f"// Invert inverts. {doc}\nfunc Invert(dst, src, spare []byte) {{ invert(dst, src) }}"
    assert verify_api(tmp_path, WRONG, api).ok


def test_so_they_do_if_the_twin_needs_that_too(tmp_path):
    api = """// Twice may be used in place.
func Twice(dst, src []byte) { invert(dst, src); for i, b := range src { dst[i] += b / 2 } }"""
    assert verify_api(tmp_path, WRONG, api).ok


@pytest.mark.parametrize("method", ["XORKeyStream", "CryptBlocks"])
@pytest.mark.parametrize(("body", "found"), [(RIGHT, []), (WRONG, ["overlap"])])
def test_a_cipher_must_work_in_place(tmp_path, method, body, found):
    api = f"""type Cipher struct{{ key []byte }}
func New(key []byte) *Cipher {{ return &Cipher{{key}} }}
func (c *Cipher) {method}(out, in []byte) {{ invert(out, in) }}"""
    assert codes(verify_api(tmp_path, body, api)) == found


@pytest.mark.parametrize(("body", "found"), [(RIGHT, []), (WRONG, ["wrong-result"])])
def test_so_must_an_aead(tmp_path, body, found):
    api = """type AEAD struct{ key []byte }
func New(key []byte) *AEAD { return &AEAD{key} }
func grown(dst []byte, n int) []byte {
	if cap(dst)-len(dst) >= n { return dst[:len(dst)+n] }
	return append(dst, make([]byte, n)...)
}
func (a *AEAD) Seal(dst, nonce, plaintext, data []byte) []byte {
	out := grown(dst, len(plaintext)); slow(out[len(dst):], plaintext); return out
}
func (a *AEAD) Open(dst, nonce, ciphertext, data []byte) ([]byte, error) {
	out := grown(dst, len(ciphertext)); invert(out[len(dst):], ciphertext); return out, nil
}"""
    assert codes(verify_api(tmp_path, body, api)) == found


@pytest.mark.parametrize(("body", "found"), [(RIGHT, []), (WRONG, ["overlap"])])
def test_an_exported_assembly_function_keeps_its_own_promise(tmp_path, body, found):
    ours = """// F inverts. dst and src may overlap.
//
//gotool:require len(src) >= 8 && len(dst) == len(src)
func F(dst, src []byte)"""
    write(tmp_path, "arm64", body, ours=ours, pure=SLOW.replace("slow", "F"))
    source = tmp_path / "p_arm64.s"
    source.write_text(source.read_text(encoding="utf-8").replace("·f", "·F"), encoding="utf-8")
    assert codes(verify(tmp_path)) == found


def test_python_can_turn_these_calls_off(tmp_path):
    api = "// Invert may be used in place.\nfunc Invert(dst, src []byte) { invert(dst, src) }"
    assert codes(verify_api(tmp_path, WRONG, api)) == ["overlap"]
    assert verify(tmp_path, in_place=False).ok
