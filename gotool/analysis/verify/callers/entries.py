"""Entries: the Go functions that are given inputs, so that they call the assembly as the program does."""

from __future__ import annotations

from enum import Enum, auto

from gotool.analysis.verify.callers.drivers import is_flat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.analysis.verify.callers.drivers import Drivers
    from gotool.analysis.verify.callers.graph import CallGraph, Declaration


class Role(Enum):
    DRIVER = auto()  #: The user wrote it, and marked it with `//gotool:verify`.
    EXPORTED = auto()  #: Its parameters are flat, so that other packages can pass any input.
    CONSTRUCTED = auto()  #: A generated driver, which calls exported code with what constructors have made.
    WRAPPER = auto()  #: Any other caller. It may have preconditions of its own, and its state is made up.


class Effort(Enum):
    """How many blocks the inputs of an entry may take, at the default number of calls."""

    GLANCE = 0  #: Only the least number of inputs, to see where they lead.
    PARTIAL = 5_000_000  #: For an entry to a function that another entry has reached already.
    FULL = 15_000_000
    DRIVER = 200_000_000


class Entry:
    def __init__(self, role: Role, name: str, calls: Sequence[Declaration], title: str = "") -> None:
        self.role = role
        self.name = name  #: The function to call.
        self.title = title or name  #: What reports call it.
        self.calls = calls  #: The package's declarations at which it enters.

    def __repr__(self) -> str:
        return f"<Entry {self.title}>"


class Entries:
    """Finds the entries of one build."""

    def __init__(self, graph: CallGraph, drivers: Drivers) -> None:
        self.graph = graph
        self.written = list[Entry]()
        self._drivers = drivers
        self._public: dict[Declaration, list[Entry]] = {}
        self._by_name: dict[str, Entry] = {}

    def add_written(self, drivers: Sequence[Declaration]) -> None:
        self.written += [Entry(Role.DRIVER, each.name, [each]) for each in drivers]

    def public_at(self, declaration: Declaration) -> list[Entry]:
        """The entries that call an exported function or method as another package can."""
        if declaration not in self._public:
            found = self._find_public(declaration) if declaration.is_exported and declaration.has_body else []
            self._public[declaration] = [self._by_name.setdefault(entry.name, entry) for entry in found]
        return self._public[declaration]

    def public_above(self, function: Declaration) -> list[Entry]:
        """The public entries that may lead to a function without passing another, the nearest first."""
        above = self.graph.above(function, stops_at=self.public_at)
        return list(dict.fromkeys(entry for declaration in above for entry in self.public_at(declaration)))

    def wrapper_at(self, declaration: Declaration) -> Entry | None:
        if not declaration.has_body or declaration.name in ("init", "main") or not self._drivers.signature(declaration):
            return None
        return self._by_name.setdefault(declaration.name, Entry(Role.WRAPPER, declaration.name, [declaration]))

    def _find_public(self, declaration: Declaration) -> list[Entry]:
        signature = self._drivers.signature(declaration)
        if not signature:
            return []
        drivers = self._drivers.for_function(declaration)
        found = [Entry(Role.CONSTRUCTED, each.name, each.calls, each.title) for each in drivers]
        parameters = [signature.receiver, *signature.params] if signature.receiver else signature.params
        if parameters and all(is_flat(parameter.type) for parameter in parameters):
            found.append(Entry(Role.EXPORTED, declaration.name, [declaration]))
        return found
