"""Verdicts and what CI reads: exit statuses, groups, baselines, SARIF, annotations and output files."""

import json
import os
import pickle
import shutil
import subprocess
import sys

import pytest

import gotool
from gotool.analysis.codes import CODES, dynamic, static, undecided
from gotool.analysis.findings import Acceptance, finding_at
from gotool.analysis.results import Result, Verdict
from gotool.source import Position

HERE = Position("p.s", 3, 2)
CLOBBER = "MOVD R4, g"


def write(folder, *bodies, above="", name="p_arm64.s"):
    """A package with the functions f0, f1 and so on. A body has ` | ` between its lines."""
    folder.mkdir(exist_ok=True, parents=True)
    (folder / "p.go").write_text("package p\n" + "".join(f"func f{n}(x int)\n" for n in range(len(bodies))))
    texts = (f"TEXT ·f{n}(SB), 4, $0-8 | MOVD x+0(FP), R4 | {body} | RET | " for n, body in enumerate(bodies))
    (folder / name).write_text(above + "".join(texts).replace(" | ", "\n"), encoding="utf-8")
    return folder


def accepted(code):
    found = finding_at(HERE, code, "text")
    found.accepted = Acceptance.BASELINE
    return found


@pytest.mark.parametrize(
    ("found", "status", "exits", "summary"),
    [
        ([], "passed", (0, 0), "ok: no findings"),
        ([finding_at(HERE, static.ARGUMENT_NAME, "a")], "passed", (0, 1), "ok: 1 warning"),
        ([finding_at(HERE, undecided.NOT_RUN, "a")], "not run", (4, 1), "UNDECIDED: 1 undecided"),
        ([finding_at(HERE, dynamic.TRAP, "a").unconfirmed("why")], "undecided", (4, 1), "UNDECIDED: 1 undecided"),
        ([accepted(dynamic.TRAP)], "accepted", (0, 0), "ok: 1 accepted"),
        (
            [finding_at(HERE, dynamic.TRAP, "a"), accepted(undecided.NOT_RUN)],
            "failed",
            (1, 1),
            "FAIL: 1 error, 1 accepted",
        ),
        ([gotool.Diagnostic(HERE, "syntax error")], "failed", (1, 1), "FAIL: 1 error"),
    ],
)
def test_the_status_the_summary_and_the_repr_agree(found, status, exits, summary):
    result, verdict = Result(), Verdict(".", "f", "arm64", HERE)
    verdict.findings += found
    result.functions.append(verdict)
    result = pickle.loads(pickle.dumps(result))
    assert repr(result) == f"<Result {summary}; functions: 1 {status}>"
    assert (result.exit_status, result.ok, result.as_dict()["exit_status"]) == (exits[0], not exits[0], exits[0])
    result.strict = True
    assert (result.exit_status, result.summary().startswith("FAIL")) == (exits[1], exits[1] == 1)


def test_too_few_lines_are_undecided():
    verdicts = [Verdict(".", "f", "arm64", HERE) for _ in range(3)]
    for verdict, figures in zip(verdicts, [(80, 100), (79, 100), (1, 100, 0)], strict=True):
        verdict.record_coverage(*figures)
    assert [each.status for each in verdicts] == ["passed", "undecided", "passed"]


def test_an_ignored_finding_is_counted(tmp_path):
    result = gotool.vet(write(tmp_path, f"{CLOBBER} //gotool:ignore reserved-register on purpose"))
    assert (result.findings, result.summary()) == ([], "ok: 1 accepted")


def test_a_macros_mistake_is_one_finding_with_a_count(tmp_path):
    result = gotool.vet(write(tmp_path, "BAD | BAD", f"BAD | {CLOBBER}", above=f"#define BAD {CLOBBER}\n"))
    assert [(each.line, each.count) for each in result.findings] == [(4, 3), (10, 1)]
    assert "3 times in all: also at lines 5, 9" in result.findings[0].notes


# This runs in a process of its own, with no collector. Otherwise the peak would depend on earlier tests: on when a
# collection falls, and on whether Python's table of interned strings happens to grow.
PEAK_OF_VET = """
import gc, sys, tracemalloc, gotool
gc.disable()
gotool.vet(sys.argv[1])  # imports everything
tracemalloc.start()
(found,) = gotool.vet(sys.argv[2]).findings
print(tracemalloc.get_traced_memory()[1], *found.notes, sep="\\n")
"""


def test_many_findings_on_one_line_take_linear_memory(tmp_path):
    def package(count):
        return write(tmp_path / str(count), "; ".join(f"MOVD R4, {-8 * n - 64}(RSP)" for n in range(count)))

    def peak(count):
        command = [sys.executable, "-c", PEAK_OF_VET, package(10), package(count)]
        size, *notes = subprocess.check_output(command, encoding="utf-8").splitlines()
        assert f"and {count - 5:,} more on this line" in notes
        return int(size)

    assert peak(3000) < 15 * peak(300)


def test_a_baseline_survives_edits_and_reports_what_is_gone(cli, tmp_path):
    def vet(*options):
        done = cli("vet", "--baseline", "ci/accepted.json", *options, "./...", cwd=tmp_path)
        return done.returncode, done.stdout.strip(), done.stderr.partition("\n")[0]

    (tmp_path / "ci").mkdir()
    write(tmp_path / "a", CLOBBER, "NOOP")
    assert vet() == (2, "", "gotool: ci/accepted.json: no such baseline; --update-baseline writes one")
    assert vet("--update-baseline") == (0, "ok: 1 accepted", "")
    write(tmp_path / "a", "NOOP | NOOP | MOVD\tR4,  g // moved", "NOOP", above="// A new comment.\n")
    assert vet("--strict") == (0, "ok: 1 accepted", "")
    assert gotool.vet(tmp_path / "a", baseline=tmp_path / "ci/accepted.json").ok
    for bodies in (f"{CLOBBER} | {CLOBBER}", "NOOP"), (CLOBBER, CLOBBER):
        write(tmp_path / "a", *bodies)
        assert vet()[:2] == (1, "FAIL: 1 error, 1 accepted")
    write(tmp_path / "a", "NOOP")
    stale = "ci/accepted.json:5:1: warning: reserved-register is gone from MOVD R4, g in f0 in ../a/p_arm64.s"
    assert vet() == (0, "ok: 1 warning", f"{stale} [stale-baseline]")
    assert vet("--strict")[0] == 1
    assert vet("--update-baseline") == vet() == (0, "", "")


def test_a_narrower_run_leaves_the_other_entries_alone(cli, tmp_path):
    write(tmp_path / "a", CLOBBER)
    write(tmp_path / "b", CLOBBER)
    write(tmp_path / "c", "FROB")
    update = ("vet", "--baseline", "base.json", "--update-baseline")
    cli(*update, "a", "b", cwd=tmp_path)
    before = (tmp_path / "base.json").read_text()
    assert cli(*update, "--strict", "a", cwd=tmp_path).returncode == 0
    write(tmp_path / "b", "FROB")
    assert cli(*update, "b", cwd=tmp_path).returncode == 1
    assert (tmp_path / "base.json").read_text() == before


VERSION_1 = """{"version": 1, "runs": {"verify": [
{"file": "p_arm64.s", "function": "f0", "level": "error", "code": "reserved-register",
 "statement": "MOVD R4, g", "count": 1},
{"file": "p_arm64.s", "function": "f1", "level": "undecided", "code": "not-run", "statement": "", "count": 1}]}}"""


def test_a_baseline_of_version_1_is_read(cli, tmp_path):
    write(tmp_path, f"MOVD g, R4 | {CLOBBER}", "MOVD $0, R8 | SVC")
    (tmp_path / "base.json").write_bytes(VERSION_1.replace("\n", "\r\n").encode("utf-8-sig"))
    done = cli("verify", "--strict", "--baseline", "base.json", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "ok: 2 accepted; functions: 2 accepted")
    assert gotool.verify(tmp_path, baseline=tmp_path / "base.json", strict=True).ok


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"version": 2}', "upgrade gotool"), ("", "not a baseline"), ("[]", "not a baseline"), ("{}", "lacks 'version'")],
)
def test_what_is_no_baseline_is_refused_and_kept(cli, tmp_path, text, message):
    (write(tmp_path, CLOBBER) / "base.json").write_text(text)
    done = cli("vet", "--baseline", "base.json", "--update-baseline", cwd=tmp_path)
    assert (done.returncode, message in done.stderr, (tmp_path / "base.json").read_text()) == (2, True, text)


def test_a_huge_baseline_is_refused(cli, tmp_path):
    with open(write(tmp_path, CLOBBER) / "base.json", "wb") as file:
        file.truncate(257 << 20)
    done = cli("vet", "--baseline", "base.json", cwd=tmp_path)
    assert (done.returncode, "limit of 256 MB" in done.stderr) == (2, True)


def test_sarif_and_annotations_have_paths_from_the_repositorys_root(cli, tmp_path):
    (tmp_path / ".git").mkdir()
    folder = write(tmp_path / "a b,é", f"{CLOBBER} | MOVD y+0(FP), R5", "WORD $0x00010001")
    done = cli("vet", "--sarif", "-", "--minimum-cpu", cwd=folder, env={"GITHUB_ACTIONS": "true"})
    (run,) = json.loads(done.stdout)["runs"]
    assert [(each["ruleId"], each["level"], each["properties"]["level"]) for each in run["results"]] == [
        ("reserved-register", "error", "error"),
        ("unknown-instruction", "warning", "undecided"),
        ("argument-name", "warning", "warning"),
    ]
    for each in run["results"]:
        assert each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b%2C%C3%A9/p_arm64.s"
        assert CODES[each["ruleId"]].mend in run["tool"]["driver"]["rules"][each["ruleIndex"]]["help"]["text"]
    commands = [line for line in done.stderr.splitlines() if line.startswith("::")]
    assert [each.partition(" ")[0] for each in commands] == ["::error", "::warning", "::warning"]
    assert commands[0].startswith("::error file=a b%2Cé/p_arm64.s,line=3,title=gotool reserved-register::")
    assert commands[0].endswith(f"%0A{static.RESERVED_REGISTER.why}")


def test_a_folder_whose_name_is_not_utf8(cli, tmp_path):
    try:
        folder = write(tmp_path / os.fsdecode(b"caf\xe9"), CLOBBER)
    except OSError:
        pytest.skip("this file system takes only UTF-8")
    options = "--sarif", "s", "--lcov", "l", "--html", "h", "--baseline", "b"
    assert cli("verify", *options, "--update-baseline", folder.name, cwd=tmp_path).returncode == 0
    assert cli("vet", "--json", "--baseline", "b", "--strict", folder.name, cwd=tmp_path).returncode == 0
    assert cli("vet", "--sarif", "s", folder.name, cwd=tmp_path).returncode == 1
    assert '"uri": "caf%E9/p_arm64.s"' in (tmp_path / "s").read_text()
    assert (tmp_path / "l").read_bytes().startswith(b"SF:caf\xe9/p_arm64.s\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("vet --sarif p_arm64.s", "would replace a source file"),
        ("verify --html p.go", "would replace a source file"),
        ("verify --lcov link", "would replace a source file"),
        ("vet --sarif macros.txt", "would replace an input"),
        ("vet --update-baseline --baseline p.go", "would replace a source file"),
        ("asm . -o p_arm64.s", "would replace a source file"),
        ("asm . -o macros.txt", "would replace an input"),
        ("verify --lcov out --html ./out", "name the same file"),
        ("verify --html missing/out", "no such folder"),
        ("verify --lcov=", "empty value"),
        ("vet --cpu=", "empty value"),
        ("vet --baseline=", "empty value"),
        ("vet --json --sarif -", "both need standard output"),
    ],
)
def test_options_that_would_lose_a_file_or_a_check(cli, tmp_path, words, message):
    write(tmp_path, "NOOP", above='#include "macros.txt"\n')
    (tmp_path / "macros.txt").write_text("#define A 1\n")
    (tmp_path / "link").symlink_to("p.go")
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    done = cli(*words.split(), cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_explain(cli):
    done = cli("vet", "--explain", "saved-slot")
    assert done.stdout.startswith("saved-slot (error): ")
    assert static.SAVED_SLOT.mend in " ".join(done.stdout.split())
    assert {line.split()[0] for line in cli("verify", "--explain").stdout.splitlines()} == set(CODES)
    assert "did you mean saved-slot?" in cli("vet", "--explain", "save-slot").stderr


def test_genhtml_accepts_the_trace_file(cli, tmp_path):
    """A macro that is reached stands within a function that is not, and one branch of a macro is never evaluated."""
    macros = "#define TWICE CBZ ZR, 3(PC); CBZ R4, 2(PC); NOOP; NOOP"
    write(tmp_path, f"NOOP | RET | {macros}", "TWICE")
    cli("verify", "--skip", "f0: not today", "--lcov", "out.info", cwd=tmp_path)
    records = (tmp_path / "out.info").read_text().splitlines()
    assert [each for each in records if each.startswith("FN:")] == ["FN:7,f1"]
    assert any(each.startswith("DA:7,") and each != "DA:7,0" for each in records)
    if genhtml := shutil.which("genhtml"):
        subprocess.run([genhtml, "--branch-coverage", "-q", "-o", "site", "out.info"], cwd=tmp_path, check=True)
