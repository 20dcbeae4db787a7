"""What each statement may be changed into, as Go assembly. A target's `Patching` has the facts."""

from __future__ import annotations

from gotool.obj.addr import CONSTANT, constant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.arch.patching import Patching
    from gotool.obj.addr import Addr


def forced(facts: Patching, mnemonic: str, operands: Sequence[Addr]) -> Iterator[str]:
    texts = [facts.zeros[0] if str(each) == "$0" else str(each) for each in operands]
    for form in facts.forced.get(mnemonic, ()):
        yield form.format(*texts, texts[-1], all=", ".join(texts), last=texts[-1])


def altered(facts: Patching, mnemonic: str, operands: tuple[Addr, ...]) -> Iterator[tuple[str, tuple[Addr, ...]]]:
    """Other mnemonics and operands, the best first. Not all of them are instructions."""
    texts = [str(each) for each in operands]
    sources = texts[:-1] if len(texts) > 2 else texts
    # With a zero or two equal sources, many operations are the same.
    if not set(facts.zeros).intersection(sources) and len(set(sources)) == len(sources):
        for old, new in facts.alterations:
            if old in mnemonic and "ROR" not in mnemonic:
                yield mnemonic.replace(old, new, 1), operands
    for index, operand in enumerate(operands):
        if operand.kind == CONSTANT:
            yield mnemonic, (*operands[:index], constant(operand.offset ^ 1), *operands[index + 1 :])
