"""The former name of `Process`."""

from gotool.runner.process import Process as Machine

__all__ = ["Machine"]
