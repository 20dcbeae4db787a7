"""Arithmetic on one 128-bit lane, at any size of element. The vector rules are written in these terms.

A value is the number of a host vector register. Each operation leaves its operands alone and returns a temporary.
None keeps an integer temporary, or expects one to be kept.
"""

from __future__ import annotations

from gotool.emu.loong64.host import ZR, constant, element, whole
from gotool.emu.loong64.registers import LANE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gotool.emu.loong64.emitter import Emitter
    from gotool.obj.addr import Addr

#: Which half of a lane's elements is widened, and the host instruction that pairs those with their upper bits.
EVEN, ODD, LOW, HIGH = "VTRN1", "VTRN2", "VZIP1", "VZIP2"


class Lanes:
    """Operations on elements of `size` bytes. At 16 bytes there are only sums, differences, products and
    right shifts.
    ."""

    __slots__ = ("bits", "count", "is_signed", "out", "size")

    def __init__(self, out: Emitter, size: int, is_signed: bool = True) -> None:
        self.out = out
        self.size = size
        self.is_signed = is_signed
        self.bits = 8 * size
        self.count = LANE // size

    def apply(self, mnemonic: str, *operands: int, first: Addr | None = None) -> int:
        """A host instruction on elements of this size. Go's order is the reverse of ours, after any constant."""
        result = self.out.vector_temporary()
        vectors = [whole(vector, self.size) for vector in (*reversed(operands), result)]
        self.out.emit(mnemonic, *([first] if first else []), *vectors)
        return result

    def by_sign(self, if_signed: str, if_unsigned: str, *operands: int) -> int:
        return self.apply(if_signed if self.is_signed else if_unsigned, *operands)

    def by_element(self, operation: Callable[..., Addr], *operands: int) -> int:
        """What the host has no vector instruction for: an operation on integer registers, for each element."""
        out, result = self.out, self.out.vector_temporary()
        mark = out.mark()
        for index in range(self.count):
            values = [out.extract(vector, self.size, index, is_signed=self.is_signed) for vector in operands]
            out.emit("VMOV", operation(*values), element(result, self.size, index))
            out.release(mark)
        return result

    def replicate(self, register: Addr) -> int:
        result = self.out.vector_temporary()
        self.out.emit("VDUP", register, whole(result, self.size))
        return result

    def splat(self, value: int) -> int:
        result = self.replicate(self.out.load_constant(value, self.out.temporary()) if value else ZR)
        self.out.release_integers()
        return result

    def numbered(self) -> int:
        """Each element holds its own index."""
        result = self.out.vector_temporary()
        for index in range(self.count):
            self.out.emit(
                "VMOV", self.out.load_constant(index, self.out.temporary()), element(result, self.size, index)
            )
            self.out.release_integers()
        return result

    def frugally(self, operation: Callable[..., int], *operands: int) -> int:
        """The result of a long computation, whose other temporaries are taken back."""
        result = self.out.vector_temporary()
        mark = self.out.mark()
        self.out.emit("VMOV", whole(operation(*operands)), whole(result))
        self.out.release(mark)
        return result

    # Logic.

    def bitwise(self, mnemonic: str, *operands: int) -> int:
        return Lanes(self.out, 1).apply(mnemonic, *operands)

    def both(self, a: int, b: int) -> int:
        return self.bitwise("VAND", a, b)

    def either(self, a: int, b: int) -> int:
        return self.bitwise("VORR", a, b)

    def differing(self, a: int, b: int) -> int:
        return self.bitwise("VEOR", a, b)

    def without(self, a: int, b: int) -> int:
        return self.bitwise("bic", a, b)

    def invert(self, a: int) -> int:
        return self.bitwise("not", a)

    def select(self, mask: int, if_set: int, if_clear: int) -> int:
        result = self.differing(if_set, if_clear)
        self.out.emit("VAND", whole(mask), whole(result), whole(result))
        self.out.emit("VEOR", whole(if_clear), whole(result), whole(result))
        return result

    # Comparisons give all ones or all zeros.

    def equal(self, a: int, b: int) -> int:
        return self.apply("VCMEQ", a, b)

    def less(self, a: int, b: int) -> int:
        return self.by_sign("cmgt", "cmhi", b, a)

    def at_most(self, a: int, b: int) -> int:
        return self.by_sign("cmge", "cmhs", b, a)

    def is_zero(self, a: int) -> int:
        return self.equal(a, self.splat(0))

    def is_negative(self, a: int) -> int:
        return self.shift_right(a, self.bits - 1) if self.is_signed else self.splat(0)

    def maximum(self, a: int, b: int) -> int:
        return self.by_sign("smax", "umax", a, b) if self.size < 8 else self.select(self.less(a, b), b, a)

    def minimum(self, a: int, b: int) -> int:
        return self.by_sign("smin", "umin", a, b) if self.size < 8 else self.select(self.less(a, b), a, b)

    # Arithmetic.

    def add(self, a: int, b: int) -> int:
        if self.size < LANE:
            return self.apply("VADD", a, b)
        return self._with_carry("ADDS", "ADC", a, b)

    def subtract(self, a: int, b: int) -> int:
        if self.size < LANE:
            return self.apply("VSUB", a, b)
        return self._with_carry("SUBS", "SBC", a, b)

    def _with_carry(self, low: str, high: str, a: int, b: int) -> int:
        mnemonics = iter((low, high))
        return Lanes(self.out, 8).by_element(lambda x, y: self.out.compute(next(mnemonics), y, x), a, b)

    def negate(self, a: int) -> int:
        return self.apply("neg", a)

    def multiply(self, a: int, b: int) -> int:
        """The low half of each product."""
        out = self.out
        if self.size < 8:
            return self.apply("mul", a, b)
        if self.size == 8:
            return self.by_element(lambda x, y: out.compute("MUL", y, x), a, b)
        result = out.vector_temporary()
        mark = out.mark()
        x, y = out.extract(a, 8, 0), out.extract(b, 8, 0)
        high, part = out.compute("UMULH", y, x), out.compute("MUL", y, x)
        out.emit("VMOV", part, element(result, 8, 0))
        for vector, factor in ((a, y), (b, x)):
            out.emit("VMOV", element(vector, 8, 1), part)
            out.emit("MADD", factor, high, part, high)
        out.emit("VMOV", high, element(result, 8, 1))
        out.release(mark)
        return result

    def multiply_high(self, a: int, b: int) -> int:
        if self.size == 8:
            return self.by_element(lambda x, y: self.out.compute("SMULH" if self.is_signed else "UMULH", y, x), a, b)
        wide = Lanes(self.out, 2 * self.size)
        return self.apply(ODD, *[wide.multiply(self.widen(half, a), self.widen(half, b)) for half in (EVEN, ODD)])

    def widen(self, half: str, a: int) -> int:
        """Half of the elements, each extended to twice its size."""
        result = self.out.vector_temporary()
        mark = self.out.mark()
        self.out.emit(half, whole(self.is_negative(a), self.size), whole(a, self.size), whole(result, self.size))
        self.out.release(mark)
        return result

    # Shifts, by a constant that is less than the element's bits.

    def shift_left(self, a: int, count: int) -> int:
        return self.apply("VSHL", a, first=constant(count))

    def shift_right(self, a: int, count: int) -> int:
        if not count:
            return self.bitwise("VMOV", a)
        if self.size == LANE:
            return self._shift_lane_right(a, count)
        return self.apply("sshr" if self.is_signed else "VUSHR", a, first=constant(count))

    def _shift_lane_right(self, a: int, count: int) -> int:
        out, result = self.out, self.out.vector_temporary()
        parts = [out.extract(a, 8, 0), out.extract(a, 8, 1)]
        parts += [out.compute("ASR", constant(63), parts[1]) if self.is_signed else ZR] * 2
        shifted = out.temporary()
        for index in range(2):
            low = index + count // 64
            out.emit("EXTR", constant(count % 64), parts[low], parts[low + 1], shifted)
            out.emit("VMOV", shifted, element(result, 8, index))
        out.release_integers()
        return result
