"""Moves arguments and results between Python values and the registers and stack slots that a convention gives them."""

from __future__ import annotations

from struct import pack, unpack

from gotool.abi.convention import Convention
from gotool.runner.faults import ArgumentError
from gotool.runner.values.base import packer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from gotool.abi.convention import Parameter
    from gotool.emu.cpu import Cpu
    from gotool.runner.values.base import Exchange
    from gotool.runner.values.codecs import Codecs
    from gotool.types.model import Signature

MAX_ARGUMENT_BYTES = 16 << 20

_MASK = (1 << 64) - 1
_BITS = {"b": 8, "B": 8, "h": 16, "H": 16, "i": 32, "I": 32, "q": 64, "Q": 64}


class ArgumentLayout:
    """The places of a signature's arguments, or of its results. Offsets count from the first argument's."""

    def __init__(self, parameters: Sequence[Parameter], codecs: Codecs) -> None:
        self.parameters = parameters
        self.names = [each.name for each in parameters]
        self.codecs = [codecs.of(each.type) for each in parameters]
        if any(each.size < 0 or each.end > MAX_ARGUMENT_BYTES for each in parameters):
            raise ArgumentError(f"the arguments and results are larger than the limit of {MAX_ARGUMENT_BYTES >> 20} MB")
        #: The offset of each value that is on the stack, by name.
        self.offsets = {each.name: each.offset for each in parameters if not each.registers}
        self.registers: list[tuple[int, str, str]] = []  #: a scalar's index, its register, and its format
        self._stacked: list[int] = []  # the indexes of the other scalars
        self._float32 = "<d" if codecs.abi.widens_float32 else "<f4x"
        self._start = min(self.offsets.values(), default=0)
        on_stack, self._count = [], 0
        for parameter, codec in zip(parameters, self.codecs, strict=True):
            indexes = range(self._count, self._count + len(codec.parts))
            if parameter.registers:
                self.registers += zip(indexes, parameter.registers, [code for _, code in codec.parts], strict=True)
            else:
                on_stack += [(parameter.offset - self._start + offset, code) for offset, code in codec.parts]
                self._stacked += indexes
            self._count = indexes.stop
        self._struct = packer(codecs.order, on_stack)

    def check_count(self, given: int) -> None:
        if given != len(self.codecs):
            raise ArgumentError(f"it takes {len(self.codecs)} argument{'s' * (len(self.codecs) != 1)}, not {given}")

    def flatten(self, values: Sequence[Any], exchange: Exchange) -> list[Any]:
        """Take Python values apart into scalars."""
        self.check_count(len(values))
        scalars: list[Any] = []
        for codec, value, name in zip(self.codecs, values, self.names, strict=True):
            codec.flatten(value, scalars, exchange, name)
        return scalars

    def build(self, scalars: Sequence[Any], exchange: Exchange) -> list[Any]:
        """Put scalars together into Python values."""
        row = iter(scalars)
        return [codec.build(row, exchange) for codec in self.codecs]

    def store(
        self, scalars: Sequence[Any], write: Callable[[str, int], None], stack: memoryview, base: int, junk: int = 0
    ) -> None:
        """Put scalars in their places.

        `write` sets a register, and `base` is the offset in `stack` of the first argument.
        `junk` fills the bits that a narrow integer leaves spare in its register.
        """
        if self.registers:
            for index, register, code in self.registers:
                value = scalars[index]
                if code not in _BITS:
                    value = int.from_bytes(pack(self._float32 if code == "f" else "<d", value), "little")
                elif junk:
                    value = value & (1 << _BITS[code]) - 1 | junk << _BITS[code]
                write(register, value & _MASK)
            scalars = [scalars[index] for index in self._stacked]
        self._struct.pack_into(stack, base + self._start, *scalars)

    def load(self, cpu: Cpu, stack: memoryview, base: int) -> Sequence[Any]:
        """Fetch the scalars from their places."""
        stacked = self._struct.unpack_from(stack, base + self._start)
        if not self.registers:
            return stacked
        scalars: list[Any] = [None] * self._count
        for index, value in zip(self._stacked, stacked, strict=True):
            scalars[index] = value
        for index, register, code in self.registers:
            bits = cpu.read(register).to_bytes(8, "little")
            form = self._float32 if code == "f" else f"<{code}"
            scalars[index] = unpack(form, bits[: _BITS.get(code, 64) // 8])[0]
        return scalars


class CallLayout:
    """One signature under one ABI, with the codecs of its values."""

    def __init__(self, signature: Signature, codecs: Codecs, *, internal: bool) -> None:
        self.signature = signature
        self.places = Convention(signature, codecs.abi, codecs.layouts, internal=internal)
        self.arguments = ArgumentLayout(self.places.arguments, codecs)
        self.results = ArgumentLayout(self.places.results, codecs)
        self.size = self.places.size  #: the bytes of the caller's frame that belong to the callee
