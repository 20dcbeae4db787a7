"""Go's two calling conventions: where each argument and result of a signature goes.

In ABI0 everything is on the stack. In ABIInternal a value takes the next integer and floating-point registers, if
all of its scalars fit in those that are left, and otherwise goes on the stack as in ABI0.
"""

from __future__ import annotations

from struct import pack, unpack

from gotool.emu.memory import round_up
from gotool.runner.faults import ArgumentError
from gotool.runner.values.codecs import packer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from gotool.emu.cpu import Cpu
    from gotool.runner.targets import Target
    from gotool.runner.values.codecs import Codec, Codecs, Exchange
    from gotool.types.model import Signature

MAX_ARGUMENT_BYTES = 16 << 20

_WORD = 8
_MASK = (1 << 64) - 1
_BITS = {"b": 8, "B": 8, "h": 16, "H": 16, "i": 32, "I": 32, "q": 64, "Q": 64}


class Passage:
    """The places of a signature's arguments, or of its results. Offsets count from the first argument's."""

    def __init__(self, names: list[str], codecs: list[Codec], target: Target, in_registers: bool, start: int) -> None:
        self.names = names
        self.codecs = codecs
        self.start = start
        self.registers: list[tuple[int, str, str]] = []  #: a scalar's index, its register, and its format
        self.spill_size = 0
        self.offsets: dict[str, int] = {}  #: of the values on the stack, by name
        self._stacked: list[int] = []  # indexes of scalars
        # A float32 in a ppc64 register has the format of a float64.
        self._single = "d" if target.family == "ppc64" else "f4x"
        free = {False: list(target.integers), True: list(target.floats)}
        parts, end, count = [], start, 0
        for name, codec in zip(names, codecs, strict=True):
            if end + codec.size > MAX_ARGUMENT_BYTES:
                raise ArgumentError(
                    f"the arguments and results are larger than the limit of {MAX_ARGUMENT_BYTES >> 20} MB"
                )
            is_float = [code in ("f", "d") for _, code in codec.parts]
            fits = codec.fits_registers and all(is_float.count(kind) <= len(left) for kind, left in free.items())
            if in_registers and codec.size and fits:
                for n, (_, code) in enumerate(codec.parts):
                    self.registers.append((count + n, free[is_float[n]].pop(0), code))
                self.spill_size = round_up(self.spill_size, codec.alignment) + codec.size
            else:
                end = self.offsets[name] = round_up(end, codec.alignment)
                parts += [(end - start + offset, code) for offset, code in codec.parts]
                self._stacked += range(count, count + len(codec.parts))
                end += codec.size
            count += len(codec.parts)
        self._count = count
        self._layout = packer(target.order, parts)
        self.end = round_up(end, _WORD)

    def check_count(self, given: int) -> None:
        if given != len(self.codecs):
            raise ArgumentError(f"it takes {len(self.codecs)} argument{'s' * (len(self.codecs) != 1)}, not {given}")

    def flatten(self, values: Sequence[Any], exchange: Exchange) -> list[Any]:
        self.check_count(len(values))
        scalars: list[Any] = []
        for codec, value, name in zip(self.codecs, values, self.names, strict=True):
            codec.flatten(value, scalars, exchange, name)
        return scalars

    def store(self, scalars: list[Any], cpu: Cpu, stack: memoryview, base: int, junk: int = 0) -> None:
        """`base` is the offset in `stack` of the first argument. `junk` fills the bits that a register has spare."""
        if self.registers:
            for index, register, code in self.registers:
                value = scalars[index]
                if code not in _BITS:
                    value = int.from_bytes(pack("<" + (self._single if code == "f" else code), value), "little")
                elif junk:
                    value = value & (1 << _BITS[code]) - 1 | junk << _BITS[code]
                cpu.write(register, value & _MASK)
            scalars = [scalars[index] for index in self._stacked]
        self._layout.pack_into(stack, base + self.start, *scalars)

    def load(self, cpu: Cpu, stack: memoryview, base: int, exchange: Exchange) -> list[Any]:
        scalars: Sequence[Any] = self._layout.unpack_from(stack, base + self.start)
        if self.registers:
            stacked, scalars = scalars, [None] * self._count
            for index, value in zip(self._stacked, stacked, strict=True):
                scalars[index] = value
            for index, register, code in self.registers:
                bits = cpu.read(register).to_bytes(8, "little")
                form = "<" + (self._single if code == "f" else code)
                scalars[index] = unpack(form, bits[: _BITS[code] // 8] if code in _BITS else bits)[0]
        row = iter(scalars)
        return [codec.build(row, exchange) for codec in self.codecs]


class Convention:
    """One signature under one ABI."""

    def __init__(self, signature: Signature, internal: bool, target: Target, codecs: Codecs) -> None:
        params = [signature.receiver, *signature.params] if signature.receiver else signature.params
        self.signature = signature
        names = _names([param.name for param in params], "arg")
        self.arguments = Passage(names, [codecs.of(param.type) for param in params], target, internal, 0)
        names = _names([result.name for result in signature.results], "ret")
        results = [codecs.of(result.type) for result in signature.results]
        self.results = Passage(names, results, target, internal, self.arguments.end)
        #: Bytes of the caller's frame that belong to the callee, with its room to spill register arguments.
        self.size = self.results.end + round_up(self.arguments.spill_size, _WORD)


def _names(declared: list[str], stem: str) -> list[str]:
    """Those without a name get the one that assembly uses: `ret`, `ret1` and so on."""
    return [name if name not in ("", "_") else f"{stem}{n or ''}" for n, name in enumerate(declared)]
