"""Explains why operands fit none of a mnemonic's rows."""

from __future__ import annotations

from gotool.obj.addr import NAME, format_instruction
from gotool.obj.origin import AsmError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gotool.isa.fields import Field
    from gotool.isa.row import Row
    from gotool.obj.addr import Addr

_FORMS_SHOWN = 14


def explain(mnemonic: str, operands: tuple[Addr, ...], rows: list[Row]) -> AsmError:
    """Blame the operand that the nearest rows stumble on."""
    forms = _unique(", ".join(field.form() for field in row.fields) for row in rows)
    notes = [f"accepted: {mnemonic} {form}".rstrip() for form in forms[:_FORMS_SHOWN]]
    if len(forms) > _FORMS_SHOWN:
        notes.append(f"and {len(forms) - _FORMS_SHOWN} more forms")
    pairings = [
        list(zip(row.fields, full, strict=True)) for row in rows if (full := row.complete(operands)) is not None
    ]
    if not pairings:
        counts = sorted({len(row.fields) - fewer for row in rows for fewer in range(1 + (row.optional is not None))})
        if not counts:
            return AsmError(f"{format_instruction(mnemonic, operands)}: {mnemonic} does not take these operands")
        noun = "operand" if counts == [1] else "operands"
        return AsmError(f"{mnemonic} takes {_either(map(str, counts))} {noun}, not {len(operands)}", notes)

    misfits = [[(field, operand) for field, operand in pairs if field.encode(operand) is None] for pairs in pairings]
    nearest = min(misfits, key=_distance)
    if not nearest:
        return AsmError(f"{format_instruction(mnemonic, operands)}: the operands do not agree with each other", notes)
    culprit = next((operand for field, operand in nearest if not field.resembles(operand)), nearest[0][1])
    rivals = [
        field
        for misfit in misfits
        for field, operand in misfit
        if operand is culprit and _distance(misfit) == _distance(nearest)
    ]
    if not _distance(nearest)[0]:
        return out_of_range(mnemonic, culprit, _either(field.accepted() for field in rivals))
    if culprit.kind == NAME and all(field.kind != NAME for field in rivals):
        case = ", and Go writes registers in capitals" if culprit.suffix[0].islower() else ""
        notes.insert(0, f"{culprit} is not the name of a register or a macro{case}")
    return AsmError(f"{mnemonic} cannot take {culprit} here: want {_either(field.form() for field in rivals)}", notes)


def out_of_range(mnemonic: str, operand: Addr, accepted: str) -> AsmError:
    return AsmError(f"{mnemonic}: operand {operand} is out of range: want {accepted}")


def _distance(misfit: list[tuple[Field, Addr]]) -> tuple[int, int]:
    return sum(not field.resembles(operand) for field, operand in misfit), len(misfit)


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _either(texts: Iterable[str]) -> str:
    *others, last = _unique(texts)
    return f"{', '.join(others)} or {last}" if others else last
