"""Reads a plain command line without argparse, which takes a tenth of a short run to import and set up.

A plain line has options that are spelled in full, and one stretch of other words. Any other line, such as one with a
mistake or with `--help`, is left to argparse.
"""

from __future__ import annotations

from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STORE, _FLAG, _APPEND = "store", "store_true", "append"


class PlainParser:
    """Takes the place of an `ArgumentParser` whose options are flags, values or lists, with one list of other words."""

    def __init__(self) -> None:
        self._options: dict[str, tuple[str, str, dict[str, Any]]] = {}
        self._defaults: dict[str, Any] = {}
        self._positional, self._least = "", 0

    def add_argument(self, name: str, *, action: str = _STORE, dest: str = "", **details: Any) -> None:
        assert action in (_STORE, _FLAG, _APPEND)
        if not name.startswith("-"):
            self._positional, self._least = name, {"*": 0, "+": 1}[details["nargs"]]
            return
        dest = dest or name.lstrip("-").replace("-", "_")
        self._options[name] = action, dest, details
        self._defaults[dest] = details.get("default", False if action == _FLAG else None)

    def parse(self, words: list[str]) -> SimpleNamespace | None:
        """What argparse would give, or None if the line is not plain."""
        values, others, rest = dict(self._defaults), list[int](), enumerate(words)
        for index, word in rest:
            if not word.startswith("-"):
                others.append(index)
            elif word not in self._options:
                return None
            elif self._options[word][0] == _FLAG:
                values[self._options[word][1]] = True
            elif not self._store(values, word, next(rest, (0, "-"))[1]):
                return None
        if len(others) < self._least or (others and others[-1] - others[0] >= len(others)):
            return None
        return SimpleNamespace(**values, **{self._positional: [words[index] for index in others]})

    def _store(self, values: dict[str, Any], option: str, text: str) -> bool:
        action, dest, details = self._options[option]
        if text.startswith("-"):
            return False
        try:
            value = details.get("type", str)(text)
        except ValueError:
            return False
        values[dest] = [*(values[dest] or ()), value] if action == _APPEND else value
        return value in details.get("choices", [value])
