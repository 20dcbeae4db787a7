"""The codes of findings. To add one, define it in the module of the analysis that reports it."""

from __future__ import annotations

from gotool.analysis.codes import dynamic, reports, static, tests, undecided
from gotool.analysis.codes.code import Code, Level

#: Every code, by its name.
CODES: dict[str, Code] = {
    code: code
    for module in (static, dynamic, tests, undecided, reports)
    for code in vars(module).values()
    if type(code) is Code
}

__all__ = ["CODES", "Code", "Level", "dynamic", "reports", "static", "tests", "undecided"]
