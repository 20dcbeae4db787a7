"""DATA and GLOBL: the symbols that hold data."""

from __future__ import annotations

from gotool.obj import addr
from gotool.obj.origin import AsmError
from gotool.obj.prog import Relocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from gotool.obj.addr import Addr
    from gotool.obj.symbol import Symbol

MAX_DATA_BYTES = 1 << 28


def write_data(symbol: Symbol, offset: int, width: int, value: Addr, byte_order: Literal["little", "big"]) -> None:
    """One DATA statement. A symbol's statements must come in address order."""
    if offset < len(symbol.data):
        raise AsmError(f"overlapping DATA entry for {symbol.name}")
    if offset + width > MAX_DATA_BYTES:
        raise AsmError(f"DATA for {symbol.name} is past the limit of {MAX_DATA_BYTES >> 20} MB")
    data = _encode(value, width, byte_order)
    if value.kind == addr.ADDRESS:
        symbol.relocations.append(Relocation(offset, width, "R_ADDR", value.symbol, value.offset))
    symbol.data += bytes(offset - len(symbol.data)) + data
    symbol.size = max(symbol.size, len(symbol.data))


def _encode(value: Addr, width: int, byte_order: Literal["little", "big"]) -> bytes:
    if value.kind == addr.STRING:
        if len(value.data) > width:
            raise AsmError(f"the string has {len(value.data)} bytes, but the DATA entry has {width}")
        return value.data.ljust(width, b"\0")
    if value.kind == addr.CONSTANT:
        _check_width("int", width, (1, 2, 4, 8))
        return (value.offset % (1 << 8 * width)).to_bytes(width, byte_order)
    if value.kind == addr.FLOAT:
        _check_width("float", width, (4, 8))
        return addr.float_bits(value.real, width).to_bytes(width, byte_order)
    if value.kind == addr.ADDRESS and value.space == "SB":
        _check_width("addr", width, (8,))
        return bytes(8)
    raise AsmError("DATA value must be an immediate constant or address")


def _check_width(what: str, width: int, allowed: tuple[int, ...]) -> None:
    if width not in allowed:
        raise AsmError(f"bad {what} size for DATA argument: {width}", [f"want {' or '.join(map(str, allowed))}"])
