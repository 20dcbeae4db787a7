"""The kinds of pointer that Go code passes to assembly."""

from __future__ import annotations

from enum import Enum, auto

#: A function's name, and the position of one of its parameters.
Position = tuple[str, int]


class Source(Enum):
    """Where a pointer argument comes from."""

    VARIABLE = auto()  #: `&x`
    FIELD = auto()  #: `&x.f`
    ELEMENT = auto()  #: `&a[i]` or `unsafe.SliceData(a)`, which leaves a note
    TYPED = auto()  #: any other expression that has the parameter's type by the rules of safe Go
    UNKNOWN = auto()  #: a conversion through `unsafe`, or an element for which no note can be left
