"""`gotool objdump` on programs that Go has linked."""

import json
import os
import re
import subprocess

import pytest

from gotool import Error
from gotool.link.executable import Executable
from gotool.process.machine import Machine

PROGRAM = """package main

//go:noinline
func load(p *int) int {
	return *p
}

func main() {
	println(load(nil))
}
"""


@pytest.fixture(scope="module", params=["arm64", "ppc64", "loong64"])
def programs(request, go, tmp_path_factory):
    """A program with its symbols, and the same without."""
    folder = tmp_path_factory.mktemp("program")
    (folder / "main.go").write_text(PROGRAM)
    env = {**os.environ, "GOOS": "linux", "GOARCH": request.param, "CGO_ENABLED": "0"}
    for name, flags in (("whole", "-w"), ("stripped", "-s -w")):
        subprocess.run([go, "build", f"-ldflags={flags}", "-o", name, "main.go"], cwd=folder, env=env, check=True)
    return folder / "whole", folder / "stripped"


def listed(cli, *arguments):
    return json.loads(cli("objdump", "--json", *arguments).stdout)


def test_addresses_lines_and_callees_are_those_of_gos_objdump(cli, go, programs):
    pattern = r"^(main\.|runtime\.printlock$)"
    theirs = subprocess.check_output([go, "tool", "objdump", "-s", pattern, programs[0]], text=True)
    places = {int(address, 16): place for place, address in re.findall(r"(\S+:\d+)\s+(0x\w+)", theirs)}
    ours = listed(cli, "-s", pattern, programs[0])
    assert len(ours) > 30
    assert all(places[line["address"]] == f"{os.path.basename(line['file'])}:{line['line']}" for line in ours)
    calls = [line["go"] for line in ours if line["go"].startswith("CALL")]
    assert calls == [call.replace(".abi0", "") for call in re.findall(r"CALL \S+", theirs)]


def test_an_address_in_a_stripped_program(cli, programs):
    call = next(line for line in listed(cli, "-s", r"^main\.main$", programs[1]) if line["callee"] == "main.load")
    first, second, *lines = cli("objdump", "--at", f"pc={call['address'] + 4:#x}", programs[1]).stdout.splitlines()
    assert re.fullmatch(r"0x\w+ is main\.main\+0x\w+, at .*main\.go:9", first)
    assert re.fullmatch(r"the call at .*main\.go:9 returns there", second)
    (marked,) = [at for at, line in enumerate(lines) if line[0] == ">"]
    assert "CALL main.load(SB)" in lines[marked - 1]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--at", "0x10"], 1, "no function has the address 0x10"),
        (["--at", "main"], 2, "in hexadecimal"),
        (["-s", "absent!"], 1, "no function's name matches"),
        (["-s", "("], 2, "regular expression"),
    ],
)
def test_refusals(cli, programs, arguments, status, message):
    done = cli("objdump", *arguments, programs[1])
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


@pytest.mark.parametrize("shift", [2, 1 << 30])
def test_a_function_that_is_not_among_the_instructions_is_not_loaded(programs, shift):
    machine = Machine(Executable(programs[0]))
    (function,) = machine.executable.functions.named("main.load")
    function.entry, function.end = function.entry + shift, function.end + shift
    with pytest.raises(Error, match="table of functions is damaged"):
        machine.load_strictly(function)
