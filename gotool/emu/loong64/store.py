"""The fragments that have been made so far. A large program keeps them between runs, and then needs no tables."""

from __future__ import annotations

from gotool import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SOURCES = ("emu/loong64", "arch/loong64", "arch/arm64", "isa")
_MOST_KEPT = 150_000

#: Each under the guest word that it is for, or under the name and the arguments of the function that made it.
known: dict[object, Any] = {}
_saved = [0]


def made(key: object, maker: str, *arguments: object) -> Any:
    """The result of a function of `fragments`."""
    if key not in known:
        from gotool.emu.loong64 import fragments

        if len(known) >= _MOST_KEPT:
            known.clear()
        known[key] = getattr(fragments, maker)(*arguments)
    return known[key]


def load() -> None:
    if not _saved[0]:
        known.update(cache.load("translations", "loong64", stamp()) or {})
        _saved[0] = len(known)


def save() -> None:
    if len(known) != _saved[0]:
        cache.store("translations", "loong64", stamp(), known)
        _saved[0] = len(known)


def stamp() -> object:
    """Something that changes with the code that makes fragments."""
    return cache.version(*_SOURCES)
