"""Binary floating point of any precision, with the rounding modes of Go's math/big."""

from gotool.bigfloat.number import MAX_EXPONENT, MAX_PRECISION, MIN_EXPONENT, Float, NaNError
from gotool.bigfloat.rounding import Accuracy, Mode

__all__ = ["MAX_EXPONENT", "MAX_PRECISION", "MIN_EXPONENT", "Accuracy", "Float", "Mode", "NaNError"]
