"""Compares the two sides, and gives each instruction a verdict. An instruction is all the rows with one name."""

from fnmatch import fnmatchcase

from emu.differential import cases as drawing
from emu.differential import oracle
from emu.differential.arm64 import Arm64
from emu.differential.loong64 import Loong64, Loong64WithFcsr
from emu.differential.ppc64 import Ppc64, Ppc64le
from emu.differential.subject import UNSUPPORTED, Subject
from emu.differential.target import BRANCHED, FELL_THROUGH

TARGETS = {
    "arm64": [Arm64()],
    "ppc64": [Ppc64()],
    "ppc64le": [Ppc64le()],
    "loong64": [Loong64(), Loong64WithFcsr()],
}

# An instruction's verdict is the last of these that any of its cases earns.
UNTESTED = "untested"  #: no case could be drawn, or qemu never ran it and gotool never did either
VERIFIED = "verified"
NOT_COMPARED = "not compared"  #: the target's `not_comparable` says why
REFUSED = "refused"  #: qemu ran it, and gotool stopped with a fault
WRONG = "wrong"
VERDICTS = (UNTESTED, VERIFIED, NOT_COMPARED, REFUSED, WRONG)

_BATCH = 12_000  # cases, few enough for arm64's loads by displacement to reach the window
_ENDINGS = {
    FELL_THROUGH: "goes on",
    BRANCHED: "branches",
    UNSUPPORTED: "is unsupported",
    oracle.SIGILL: "is illegal",
    oracle.SIGBUS: "is misaligned",
    oracle.SIGSEGV: "faults",
    **dict.fromkeys((oracle.SIGTRAP, oracle.SIGFPE, oracle.SIGSYS), "traps"),
}


class Report:
    def __init__(self):
        self.verdicts = {}
        self._emulated = {}  # for each name, whether Python computed all the cases that ran to their end
        self.failures = {}  #: for each name that is wrong, or refused without leave, its cases described
        self.cases = 0

    def note(self, name, verdict):
        self.verdicts[name] = max(self.verdicts.get(name, UNTESTED), verdict, key=VERDICTS.index)

    def names(self, verdict):
        return sorted(name for name, each in self.verdicts.items() if each == verdict)

    def note_run(self, name, was_emulated):
        self._emulated[name] = self._emulated.get(name, True) and was_emulated

    def emulated(self):
        """The verified instructions that unicorn never ran."""
        return [name for name in self.names(VERIFIED) if self._emulated.get(name)]

    def describe_failures(self, examples=1):
        return "\n".join(text for texts in self.failures.values() for text in texts[:examples])


def compare(arch, qemu, count, seed, patterns=("*",)):
    """Tries `count` cases of each row whose name matches a pattern."""
    report = Report()
    for target in TARGETS[arch]:
        rows = []
        for row in target.backend.table:
            if target.wants(row) and _matches(row.name, patterns):
                comparable = not _matches(row.name, target.not_comparable)
                report.note(row.name, UNTESTED if comparable else NOT_COMPARED)
                rows += [row] if comparable else []
        step = max(_BATCH // count, 1)
        for first in range(0, len(rows), step):
            _compare_batch(target, qemu, drawing.draw(target, rows[first : first + step], count, seed), report)
    return report


def _matches(name, patterns):
    return any(fnmatchcase(name, pattern) for each in patterns for pattern in each.split())


def _compare_batch(target, qemu, cases, report):
    subject = Subject(target, cases)
    for case, want in zip(cases, oracle.run(target, qemu, cases), strict=True):
        have = subject.run(case)
        verdict, differences = _judge(target, case, have, want)
        report.note(case.name, verdict)
        if have.ending == FELL_THROUGH:
            report.note_run(case.name, subject.was_emulated)
        may_refuse = case.instruction.row.cpu in target.refusable or _matches(case.name, target.refusable)
        if verdict == WRONG or (verdict == REFUSED and not may_refuse):
            report.failures.setdefault(case.name, []).append(_describe(target, case, differences))
    report.cases += len(cases)


def _judge(target, case, have, want):
    ours, theirs = _ENDINGS[have.ending], _ENDINGS[want.ending]
    if ours != theirs:
        is_refusal = have.ending in (UNSUPPORTED, oracle.SIGILL)
        return REFUSED if is_refusal else WRONG, [f"gotool: it {ours}; qemu: it {theirs}"]
    if have.ending not in (FELL_THROUGH, BRANCHED):
        return VERIFIED if theirs == "traps" or case.effects.flow == "trap" else UNTESTED, []
    for state in (have, want):
        target.forget_unspecified(case, state)
    differences = [
        f"{name}: gotool {value:#x}, qemu {want.registers[name]:#x}, before {case.start.registers[name]:#x}"
        for name, value in have.registers.items()
        if value != want.registers[name]
    ]
    if have.memory != want.memory:
        changed = [
            offset for offset, pair in enumerate(zip(have.memory, want.memory, strict=True)) if len(set(pair)) > 1
        ]
        part = slice(changed[0], changed[-1] + 1)
        differences.append(f"memory at +{part.start}: gotool {have.memory[part].hex()}, qemu {want.memory[part].hex()}")
    return WRONG if differences else VERIFIED, differences


def _describe(target, case, differences):
    inputs = [f"{name}={case.start.registers[name]:#x}" for name in target.inputs(case)]
    lines = [f"{case.name}: {case.instruction.word:08x} {case.instruction}", " ".join(inputs), *differences[:4]]
    return "\n    ".join(lines)
