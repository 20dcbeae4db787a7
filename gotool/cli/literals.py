"""The former home of the notation of values."""

from gotool.runner.values.notation import Reader

__all__ = ["Reader"]
