"""Compares gotool's assembler with an installed Go's, on bytes, sizes and relocations."""

import os
import re
import subprocess

import gotool
from gotool.arch import TARGETS, backend
from gotool.asm.assembler import assemble_source
from gotool.asm.dump import dump
from gotool.asm.headers import Headers
from gotool.packages.folders import DiskFolder
from gotool.source import SourceFile

ARCHES = list(TARGETS)
_HEADER = re.compile(r"(\S.*?) S[A-Z]+ .*?size=(\d+)")
_BYTES = re.compile(r"\t0x[0-9a-f]{4,}((?: [0-9a-f]{2}(?= |$)){1,16})")
_RELOCATION = re.compile(r"\trel \d+\+[1-9]")


def _summary(size, data, relocations):
    return size, bytes(data).rstrip(b"\0").hex(" ", -4), sorted(relocations)


def summarize(made):
    """Each symbol of an assembled object: its size, bytes and relocations."""
    return _parse_dump("\n".join(dump(made)))


def _parse_dump(text):
    symbols = {}
    for line in text.splitlines():
        if match := _HEADER.match(line):
            _, data, relocations = symbols[match[1]] = int(match[2]), bytearray(), []
        elif match := _BYTES.match(line):
            data += bytes.fromhex(match[1])
        elif _RELOCATION.match(line):
            relocations.append(line.strip())
    return {name: _summary(*parts) for name, parts in symbols.items()}


class GoAssembler:
    """Go's assembler for one target. `level` is GOARM64 or GOPPC64."""

    def __init__(self, goroot, scratch, arch, level="", goos="linux"):
        self.goroot, self.scratch = goroot, scratch
        self.backend = backend(arch, goos, level)
        self.env = {**os.environ, "GOOS": goos, "GOARCH": arch, f"GO{TARGETS[arch].upper()}": level}

    def run(self, path, *flags):
        """The summary of each symbol, or Go's messages if it refuses the file."""
        tool = next(self.goroot.glob("pkg/tool/*/asm"))
        defines = [f"-D={name}" for name in self.backend.predefined_macros()]
        command = [
            tool,
            "-e",
            "-S",
            "-I",
            self.goroot / "pkg/include",
            *defines,
            *flags,
            "-o",
            self.scratch / "o",
            path,
        ]
        done = subprocess.run(command, env=self.env, capture_output=True, encoding="utf-8", errors="replace")
        return done.stderr + done.stdout if done.returncode else _parse_dump(done.stdout)

    def theirs(self, text):
        (self.scratch / "case.s").write_text(text + "\n", encoding="utf-8")
        return self.run(self.scratch / "case.s", "-p", "p")

    def ours(self, text):
        try:
            return summarize(
                assemble_source(SourceFile("case.s", text + "\n"), self.backend, "p", Headers(DiskFolder(".")), {})
            )
        except gotool.SourceError as error:
            return str(error)

    def assert_same(self, text):
        """Both accept the file, and make the same symbols."""
        theirs = self.theirs(text)
        assert isinstance(theirs, dict), theirs
        assert self.ours(text) == theirs

    def differences(self, bodies):
        """The bodies on which the two disagree, each tried as a function with no frame. Both may refuse one."""
        texts = {f"p.f{i}": f"TEXT ·f{i}(SB),516,$0; {'; '.join(body.splitlines())}" for i, body in enumerate(bodies)}
        theirs = self._each(texts)
        found = []
        for (name, text), body in zip(texts.items(), bodies, strict=True):
            ours = self.ours(text)
            if theirs.get(name) != (ours[name] if isinstance(ours, dict) else None):
                found.append((body, theirs.get(name, "refused"), ours))
        return found

    def _each(self, texts):
        """Go's symbols for one-line functions, leaving out those that it refuses."""
        result = self.theirs("\n".join(texts.values()))
        if isinstance(result, dict) or len(texts) == 1:
            return result if isinstance(result, dict) else {}
        messages = [line for line in result.splitlines() if not line.startswith("\t0x")]
        refused = {int(match[1]) for line in messages if (match := re.search(r"case\.s:(\d+)", line))}
        kept = [item for number, item in enumerate(texts.items(), 1) if number not in refused]
        parts = [kept] if len(kept) < len(texts) else [kept[::2], kept[1::2]]  # a crash names no line
        return {name: symbol for part in parts if part for name, symbol in self._each(dict(part)).items()}
