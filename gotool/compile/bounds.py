"""The least and the greatest value that an integer can have, by which checks that cannot fail are left out.

Each check ends a block of the emulator's, which costs as much as ten instructions. Bounds are those of the signed
64-bit number in a register. Only temporaries have any, since a variable may change.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    Bounds = tuple[int, int]

ANY = (-1 << 63, (1 << 63) - 1)
#: What a load or an extension gives. The narrow signed types are rarely indexes.
OF_WIDTH = {"u8": (0, 0xFF), "u16": (0, 0xFFFF), "u32": (0, 0xFFFF_FFFF)}


def of_result(op: str, a: Bounds, b: Bounds) -> Bounds:
    """The bounds of an operation's result, from those of its operands."""
    low, high = ANY
    if op == "add":
        low, high = a[0] + b[0], a[1] + b[1]
    elif op == "sub":
        low, high = a[0] - b[1], a[1] - b[0]
    elif op == "and" and max(a[0], b[0]) >= 0:
        low, high = 0, min(each[1] for each in (a, b) if each[0] >= 0)
    elif a[0] >= 0 and b[0] == b[1] >= 0:
        if op == "mul" or (op == "shl" and b[0] < 64):
            factor = b[0] if op == "mul" else 1 << b[0]
            low, high = a[0] * factor, a[1] * factor
        elif op in ("shr", "sar") and b[0] < 64:
            low, high = a[0] >> b[0], a[1] >> b[0]
    elif op == "shr" and 0 < b[0] == b[1] < 64:
        low, high = 0, (1 << 64 - b[0]) - 1
    return (low, high) if ANY[0] <= low and high <= ANY[1] else ANY  # or else it may wrap round


def outcome(condition: str, a: Bounds, b: Bounds) -> bool | None:
    """Whether a comparison holds, if the bounds decide that."""
    if condition in ("eq", "ne"):
        return condition == "ne" if a[1] < b[0] or b[1] < a[0] else None
    if condition[-1] == "u" and min(a[0], b[0]) < 0:
        return None
    is_less = True if a[1] < b[0] else False if a[0] >= b[1] else None
    return None if is_less is None else is_less == condition.startswith("lt")


def narrowed(condition: str, a: Bounds, b: Bounds) -> Bounds:
    """The bounds of the first operand where a comparison holds."""
    if condition == "lt":
        return a[0], min(a[1], b[1] - 1)
    if condition == "ltu" and b[0] >= 0:
        return max(a[0], 0), min(a[1], b[1] - 1)
    return (max(a[0], b[0]), a[1]) if condition == "ge" or (condition == "geu" and a[0] >= 0) else a
