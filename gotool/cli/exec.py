"""`gotool exec`."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` only adds enums, which take a millisecond to build
import argparse
import os

from gotool.link.executable import Executable
from gotool.process import numbers
from gotool.process.clock import Clock
from gotool.process.machine import Machine
from gotool.process.process import Process
from gotool.process.streams import READ_WRITE, HostFile

EXAMPLE = "GOOS=linux GOARCH=arm64 go test -exec 'gotool exec' ./..."

_PASSED_ON = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cpu", help="the CPU model: the program sees its features, and may use no others")
    parser.add_argument("binary", metavar="BINARY", help="a static Linux program for one of the targets")
    parser.add_argument("arguments", metavar="ARG", nargs=argparse.REMAINDER, help="passed on to the program")


def run(args: argparse.Namespace) -> int:
    machine = Machine(Executable(args.binary), args.cpu)
    standard = [HostFile(descriptor, READ_WRITE) for descriptor in range(3)]
    command = [args.binary, *args.arguments]
    process = Process(machine, command, os.environ, directory=".", standard=[*standard], clock=Clock())
    ours = {getattr(_signal, name): getattr(numbers, name) for name in _PASSED_ON if hasattr(_signal, name)}
    before = {each: _signal.signal(each, lambda signal, _: process.from_host.append(ours[signal])) for each in ours}
    try:
        return process.run() or 0
    finally:
        for each, handler in before.items():
            _signal.signal(each, handler)
        machine.cpu.save_cache()
