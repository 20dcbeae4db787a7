"""File names that Windows cannot have."""

from __future__ import annotations

_RESERVED = {"CON", "PRN", "AUX", "NUL", *(f"{port}{digit}" for port in ("COM", "LPT") for digit in "123456789")}


def is_reserved(name: str) -> bool:
    """Whether it names a device, which it does with any extension."""
    return name.partition(".")[0].upper() in _RESERVED


def windows_problem(name: str) -> str | None:
    if is_reserved(name.replace(" ", "")):
        return f"{name} is a reserved name on Windows"
    if name.endswith((".", " ")) or any(character in '<>:"|?*' or character < " " for character in name):
        return f"Windows does not allow the name {name}"
    return None
