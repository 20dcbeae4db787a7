"""`gotool verify`'s output, its coverage reports, and Go's own library."""

import json
from html.parser import HTMLParser

import pytest
from planted import summing, write_package

import gotool

F = "func f(p []byte) uint64"
# Line 2 is a macro that is used twice. The sum is never negative, so its second use is not reached.
PARTLY_REACHED = """#define BUMP ADD $1, R7
TEXT ·f(SB), 4, $0-32
	MOVD p_len+8(FP), R7
	CBZ R7, empty
	BUMP
empty:
	TBZ $63, R7, done // <script>alert("x")</script> \x1b[2J
	BUMP
done:
	MOVD R7, ret+24(FP)
	RET
"""


@pytest.fixture
def partly_reached(tmp_path):
    folder = tmp_path / "a & é"
    write_package(folder, F, {})
    (folder / "p_arm64.s").write_bytes(PARTLY_REACHED.replace("\n", "\r\n").encode("utf-8-sig"))
    return folder


def test_clean_package(cli, testdata):
    done = cli("verify", testdata / "bytesum")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("passed   Sum  arm64 ppc64 ppc64le loong64: ")
    assert done.stdout.endswith("\nok: no findings; functions: 8 passed\n")


def test_findings_as_text_json_and_sarif(cli, tmp_path):
    write_package(tmp_path, F, {"loong64": summing("LOADB (R4), R7")})
    done = cli("verify", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith("p_loong64.s:15:2: f: read of 1 byte at p+0, past the end of p (0 bytes) [out-of")
    assert "\tgotool run --arch loong64 . f zero:0\n" in done.stderr
    printed = json.loads(cli("verify", "--json", "--sarif", "out.sarif", cwd=tmp_path).stdout)
    assert [(each["name"], each["status"]) for each in printed["functions"]] == [("f", "failed")]
    (result,) = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]
    assert result["ruleId"] == printed["diagnostics"][0]["code"] == "out-of-bounds"


def test_not_run_and_flags_for_hints(cli, tmp_path):
    write_package(tmp_path, "func f(p *uint64)", {"arm64": "MOV p+0(FP), R4 | MOV 8(R4), R4"})
    done = cli("verify", tmp_path)
    assert done.returncode == 4
    assert done.stdout.endswith("\tadd //gotool:buffer p 2\nUNDECIDED: 1 undecided; functions: 1 not run\n")
    assert cli("verify", "--strict", tmp_path).returncode == 1
    assert cli("verify", "--strict", "--buffer", "f: p 2", tmp_path).returncode == 0
    done = cli("verify", "--secret", "key", tmp_path)
    assert (done.returncode, done.stderr) == (2, "gotool: --secret 'key': for f, there is no parameter key\n")


def test_a_variable_is_set_in_the_command_too(cli, tmp_path):
    body = summing("MOV ·reach(SB), R7 | ADD R7, R4 | LOADB (R4), R7")
    write_package(tmp_path, f"func g() int {{ return 1 }}\nvar reach = g()\n{F}", {"ppc64": body})
    assert "--set reach=5 " in cli("verify", "--set", "reach=5", tmp_path).stderr


def test_assembly_errors_are_findings(tmp_path):
    write_package(tmp_path, F, {"arm64": "FROB R1", "ppc64": summing()})
    result = gotool.verify(tmp_path)
    assert [each.line for each in result.findings] == [2]
    assert [(each.target, each.status) for each in result.functions] == [("ppc64", "passed")]


def test_a_function_fails_by_vets_findings(tmp_path):
    write_package(tmp_path, F, {"arm64": summing("ADD R10, R6")})
    result = gotool.verify(tmp_path)
    assert [each.code for each in result.findings] == ["unset-register"]
    assert result.summary() == "FAIL: 1 error; functions: 1 failed"


def test_coverage_summary_and_lcov(cli, partly_reached, tmp_path):
    done = cli("verify", "--lcov", tmp_path / "out.info", partly_reached)
    assert "p_arm64.s: 7 of 8 lines (87%), 3 of 4 branch directions (75%)\n" in done.stdout
    records = (tmp_path / "out.info").read_text(encoding="utf-8").splitlines()
    assert records[0] == f"SF:{partly_reached / 'p_arm64.s'}"
    assert {"FN:2,f", "DA:8,0", "BRDA:7,0,1,0", "LF:9", "LH:8", "BRF:4", "BRH:3", "end_of_record"} <= set(records)
    hits = {int(line): int(count) for line, count in (each[3:].split(",") for each in records if each[:3] == "DA:")}
    assert hits[1] == hits[5] < hits[3] == hits[11]


def test_coverage_page(partly_reached):
    tags, rows, texts = set(), {}, []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            attributes = dict(attributes)
            assert "src" not in attributes
            assert attributes.get("href", "#").startswith("#")
            if tag == "tr" and "id" in attributes:
                rows[int(attributes["id"].rpartition("-")[2])] = attributes["class"]

        def handle_data(self, data):
            texts.append(data)

    Reader().feed(gotool.verify(partly_reached, cover=True).coverage.html())
    assert "script" not in tags
    assert '\tTBZ $63, R7, done // <script>alert("x")</script> \\x1b[2J' in texts
    assert {number: state for number, state in rows.items() if state != "full"} == {1: "part", 7: "part", 8: "none"}
    assert "always taken" in texts


@pytest.mark.parametrize(
    ("package", "options"),
    [
        ("math", {}),
        ("math/big", {"hints": "require 0 < s && s < 64", "functions": ["addVV", "lshVU"], "arch": "ppc64"}),
        ("crypto/md5", {"hints": "require len(p) > 0 && len(p)%64 == 0", "secret": "p", "arch": "loong64"}),
        ("internal/bytealg", {"functions": ["IndexByte"], "reference": lambda b, c: b.find(c)}),
        ("crypto/internal/fips140/subtle", {"hints": ["buffer dst,a,b n", "overlap dst a,b"], "arch": "arm64"}),
    ],
)
def test_gos_library_passes(goroot, package, options):
    result = gotool.verify(goroot / "src" / package, calls=300, **options)
    assert result.ok, result


def test_gos_branch_on_a_secret_is_found(goroot):
    """The comparison of byte slices ends at the first difference."""
    result = gotool.verify(goroot / "src/internal/bytealg", arch="arm64", functions="Compare", secret="a")
    assert "secret-branch" in {each.code for each in result.findings}


def test_targets_that_keep_a_key_in_other_forms_are_not_held_against_each_other(goroot):
    result = gotool.verify(goroot / "src/crypto/internal/fips140/aes", functions="ctrBlocks8Asm", calls=300)
    assert result.ok, result
    assert all("purego" in each.compared_with[0] for each in result.functions)
