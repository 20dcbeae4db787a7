"""The actions that every kind of list shares. Lists are left-recursive, so that a long one needs no stack."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from gotool.syntax.rules import Rules

    Item = TypeVar("Item")


def separated(rule: Rules, name: str, item: str) -> None:
    """Define `name` as one or more items with commas between them."""
    rule(f"{name}: {item}")(_first)
    rule(f"{name}: {name} ',' {item}")(_after_separator)


def terminated(rule: Rules, name: str, item: str) -> None:
    """Define `name` as any number of items, each with a semicolon that the last may omit."""
    rule(f"{name}_ended:")(list)
    rule(f"{name}_ended: {name}_ended {item} ';'", f"{name}: {name}_ended {item}")(append)
    rule.passing(f"{name}: {name}_ended")


def append(items: list[Item], item: Item, _semicolon: int = 0) -> list[Item]:
    items.append(item)
    return items


def _first(item: Item) -> list[Item]:
    return [item]


def _after_separator(items: list[Item], _comma: int, item: Item) -> list[Item]:
    items.append(item)
    return items
