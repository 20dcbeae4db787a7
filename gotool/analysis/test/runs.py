"""One run of a test program."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from gotool.analysis.test.guards.addresses import CODE, CODE_END
from gotool.analysis.test.linked import Linked
from gotool.errors import Error
from gotool.process.clock import VirtualClock
from gotool.process.machine import Machine
from gotool.process.process import Process
from gotool.process.streams import Capture, Contents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.analysis.test.assembly import Assembly
    from gotool.emu.cpu import Cpu
    from gotool.link.executable import Executable

    Echo = Callable[[str], object]

MAX_OUTPUT_BYTES = 64 << 20

_FAILED = re.compile(r"^--- FAIL: (\S+)", re.MULTILINE)


class Run:
    """A test program with a virtual clock, no input, and its package's folder as its working directory."""

    def __init__(
        self,
        executable: Executable,
        cpu: str | None,
        folder: str,
        arguments: Sequence[str],
        packages: Sequence[Assembly],
        scratch: str | None = None,
        ready: Cpu | None = None,
    ) -> None:
        """`scratch` is the folder for its temporary files, in place of the usual one. `ready` is for `Machine`."""
        if executable.segments and executable.segments[0].address < CODE_END:
            raise Error("the linker has put the test program where the guards must go; remove -T from its flags")
        self.machine = machine = Machine(executable, cpu, CODE, ready)
        self.linked = Linked(machine, packages)
        self.output = bytearray()
        self.echo: Echo | None = None  #: If set, it gets each line of the output as soon as that is whole.
        self._unfinished = bytearray()
        environment = {**os.environ, "PWD": os.path.abspath(folder), **({"TMPDIR": scratch} if scratch else {})}
        standard = [Contents(b""), Capture(self._receive), Capture(self._receive)]
        command, clock = [executable.path, *arguments], VirtualClock(machine.cpu)
        self.process = Process(machine, command, environment, directory=folder, standard=standard, clock=clock)

    def _receive(self, data: bytes) -> None:
        self.output += data
        if len(self.output) > MAX_OUTPUT_BYTES:
            del self.output[: MAX_OUTPUT_BYTES // 2]
        if self.echo:
            whole, newline, rest = data.rpartition(b"\n")
            self._unfinished += whole + newline
            if newline or len(self._unfinished) > MAX_OUTPUT_BYTES:
                self.flush()
            self._unfinished += rest

    def flush(self) -> None:
        """Echo what has not been echoed yet."""
        text, self._unfinished = self._unfinished.decode(errors="replace"), bytearray()
        if self.echo:
            with suppress(OSError):  # That must not become an error of the program's own write.
                for line in text.splitlines():
                    self.echo(line)

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace")

    @property
    def failed_tests(self) -> list[str]:
        return list(dict.fromkeys(_FAILED.findall(self.text)))
