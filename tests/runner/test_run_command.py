"""`gotool run`, and snippets."""

import json

import pytest

import gotool


def test_a_snippet_prints_the_registers_that_changed(cli, arch, spell):
    done = cli("run", "--arch", arch, "-c", spell("MOV $2, R4; ADD $3, R4; ADD R6, R5"), "R6=-0x10")
    assert (done.returncode, done.stdout) == (0, "R4 = 0x5 (5)\nR5 = 0xfffffffffffffff0 (-16)\n")


def test_a_function_prints_results_and_changed_buffers(cli, testdata, arch, tmp_path):
    (tmp_path / "a b").write_bytes(b"\1\2\3")
    assert cli("run", "--arch", arch, testdata / "bytesum", "Sum", "hello").stdout == "ret = 532\n"
    done = cli("run", testdata / "bytesum", "Xor", "zero:3", "--arch", arch, f"@{tmp_path / 'a b'}", "hex:10 20 30")
    assert done.stdout == "dst = hex:112233\n"


def test_literals_of_each_kind(cli, tmp_path):
    """A function with the internal ABI and no instructions returns its arguments."""
    types = "int8, uint32, float64, bool, string, []int16, struct{ a int; b complex64 }, *int"
    (tmp_path / "p.go").write_text(f"package runtime\nconst K = 3\nfunc f({types}) ({types})\n")
    (tmp_path / "p_arm64.s").write_text("TEXT ·f<ABIInternal>(SB), 4, $0\nRET\n", encoding="utf-8")
    words = ["-0x80", "'a'+1<<K", "-1e3", "true", r'"a\n"', "[1, -2]", "{b: 1+2i}", "nil"]
    lines = cli("run", tmp_path, "f", *words).stdout.splitlines()
    shown = ["-128", "105", "-1000.0", "true", r'"a\n"', "[1, -2]", "{a: 0, b: 1.0+2.0i}", "nil"]
    assert [line.partition(" = ")[2] for line in lines] == shown


def test_json_with_a_trace_and_a_fault(cli, testdata):
    done = cli(
        "run", "--json", "--trace", "--count", "--arch=ppc64le", testdata / "bytesum", "Xor", "zero:2", "ab", "c"
    )
    report = json.loads(done.stdout)
    assert done.returncode == 1
    assert (report["fault"]["argument"], report["fault"]["offset"]) == ("b", 1)
    assert report["trace"][-1]["line"] == report["fault"]["line"]
    assert report["instructions"] == len(report["trace"])
    assert {"place": "dst+0", "bytes": "02"} in [change for step in report["trace"] for change in step["memory"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MOV $1, R4\nFROB R4", "<text>:2:1: "),
        ("MOV $0x7777777770, R4\nMOV (R4), R5", "<text>:2:1: read of 8 bytes at 0x7777777770, a wild pointer"),
        ("MOV $1, R4\nloop: JMP loop", "<text>:2:1: still running after the time limit of 0.1 s"),
    ],
)
def test_bad_code_gets_a_message(cli, arch, spell, text, message):
    done = cli("run", "--arch", arch, "--time-limit", "0.1", "-c", spell(text))
    assert done.returncode == 1
    assert done.stderr.startswith(message)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["Sum"], "func Sum(p []byte) uint64"),
        (["Summ"], "did you mean Sum"),
        (["Sum", "hex:1"], "pairs of hexadecimal digits"),
        (["Sum", "[256]"], "out of its range"),
        (["Sum", "zero:99999999999999"], "limit"),
        (["Sum", "@missing"], "missing: No such file"),
        (["Sum", "a", "--cpu", "power9"], "choose from"),
    ],
)
def test_wrong_usage(cli, testdata, words, message):
    done = cli("run", "--arch", "arm64", testdata / "bytesum", *words)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("arch", "text"),
    [
        ("arm64", "VADD V1.B16, V2.B16, V3.B16"),
        ("ppc64", "VADDUBM V1, V2, V3"),
        ("ppc64le", "VADDUBM V1, V2, V3"),
        ("loong64", "VADDB V1, V2, V3"),
    ],
)
def test_vector_registers(arch, text):
    final = gotool.run(text, {"V1": 0xFF << 120 | 1, "V2": b"\2" * 16}, arch=arch)
    assert final.changed == {"V3": int("01" + "02" * 14 + "03", 16)}


def test_a_snippet_with_a_buffer_and_a_trace(arch, spell):
    data = bytearray(2)
    final = gotool.run(spell("MOVB R5, 1(R4)\nFMOV F1, F2"), {"R4": data, "R5": 7, "F1": 1.5}, arch=arch, trace=True)
    assert (data, final["F2"]) == (b"\0\7", 0x3FF8 << 48)
    assert [(step.memory, step.registers) for step in final.trace] == [
        ([("R4+1", b"\7")], {}),
        ([], {"F2": 0x3FF8 << 48}),
    ]


def test_shared_repeated_and_read_only_buffers(cli, testdata):
    words = ["run", "--arch", "arm64", testdata / "bytesum", "Xor", "repeat:3:0102", "same:dst", "hex:101010"]
    assert cli(*words).stdout == "dst = hex:111211\na = hex:111211\n"
    assert "dst is read-only" in cli(*words[:6], "abc", "abc", "--read-only", "dst").stderr


def test_bytes_in_parts(cli, testdata):
    words = ["run", "--arch", "arm64", testdata / "bytesum", "Sum"]
    assert cli(*words, "repeat:300:01+zero:2+hex:ff").stdout == "ret = 555\n"
    assert cli(*words, "1+1").stdout == "ret = 141\n"
    refused = cli(*words, "hex:01+ff")
    assert refused.returncode == 2
    assert "p: + joins parts that start with hex:, zero: or repeat:, not 'ff'" in refused.stderr


def test_a_gap_for_no_argument_is_refused(cli, testdata):
    done = cli("run", "--arch", "arm64", "--gap", "q=3", testdata / "bytesum", "Sum", "a")
    assert (done.returncode, done.stderr) == (2, "gotool: --gap: there is no argument q\n")
