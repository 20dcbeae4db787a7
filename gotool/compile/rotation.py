"""Moves the test of a loop to its end, so that a round takes one branch and not two.

    again:  if i >= n goto done                 if i >= n goto done
            BODY                        body:   BODY
            goto again                          if i < n goto body
    done:                               done:

Each branch ends a block of the emulator's, which costs as much as ten instructions.
"""

from __future__ import annotations

from gotool.compile.builder import NEGATED
from gotool.compile.ir import Instruction, Label, Register

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gotool.compile.ir import Operand

_LONGEST_TEST = 4  # instructions before its branch


def with_rotated_loops(code: Sequence[Instruction]) -> list[Instruction]:
    last_reads = {argument: at for at, instruction in enumerate(code) for argument in instruction.arguments}
    tests: dict[Label, range] = {}
    bodies: dict[int, Label] = {}  # by the index of the test's branch
    replaced: dict[int, list[Instruction]] = {}
    for at, instruction in enumerate(code):
        if instruction.op == "label":
            tests[instruction.detail] = _test_from(code, at + 1, last_reads)
        elif instruction.op == "jump" and (test := tests.get(instruction.detail)):
            body, done = bodies.setdefault(test[-1], Label()), code[test[-1]].detail
            replaced[at] = _repeated(code[test.start : test.stop], body)
            if not any(each.op == "label" and each.detail is done for each in code[at + 1 : at + 2]):
                replaced[at].append(Instruction("jump", (), (), done, instruction.pos, False))
    for at, body in bodies.items():
        replaced[at] = [code[at], Instruction("label", (), (), body, code[at].pos, False)]
    return [each for at, instruction in enumerate(code) for each in replaced.get(at) or (instruction,)]


def _test_from(code: Sequence[Instruction], start: int, last_reads: Mapping[Operand, int]) -> range:
    """The indexes of a branch, and of the pure instructions before it that serve only that. Empty if there is none."""
    needed_until = start
    for at in range(start, min(start + _LONGEST_TEST + 1, len(code))):
        instruction = code[at]
        if instruction.op.startswith("branch."):
            return range(start, at + 1) if needed_until <= at else range(0)
        if not instruction.is_pure or instruction.results[0].is_variable:
            break
        needed_until = max(needed_until, last_reads[instruction.results[0]])
    return range(0)


def _repeated(test: Sequence[Instruction], body: Label) -> list[Instruction]:
    """A copy of a test, with temporaries of its own, that goes to the loop's body and not out of it."""
    own: dict[Operand, Register] = {}
    copies = []
    for each in test:
        own |= {result: Register(result.is_float) for result in each.results}
        results, arguments = [own[result] for result in each.results], [own.get(one, one) for one in each.arguments]
        copies.append(Instruction(each.op, results, arguments, each.detail, each.pos, each.is_pure))
    branch = copies[-1]
    branch.op, branch.detail = f"branch.{NEGATED[branch.op.removeprefix('branch.')]}", body
    return copies
