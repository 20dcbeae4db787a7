"""Entries: the Go functions that are given inputs, so that they call the assembly as the program does."""

from __future__ import annotations

from enum import Enum, auto

from gotool.analysis.verify.callers.recipes import is_flat
from gotool.types.objects import is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gotool.analysis.verify.callers.bodies import Driver
    from gotool.analysis.verify.callers.drivers import Drivers
    from gotool.analysis.verify.callers.graph import CallGraph
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.callers.recipes import Operation


#: How many blocks take as long as Python does to make a call, and to make and place one buffer.
BLOCKS_A_CALL, BLOCKS_A_BUFFER = 10_000, 1000


class Role(Enum):
    DRIVER = auto()  #: The user wrote it, and marked it with `//gotool:verify`.
    EXPORTED = auto()  #: Its parameters are flat, so that other packages can pass any input.
    CONSTRUCTED = auto()  #: A generated driver, which calls exported code with what constructors have made.
    GUESSED = auto()  #: The same, but with a zero value or a type assertion, which the package may not expect.
    WRAPPER = auto()  #: Any other caller. It may have preconditions of its own, and its state is made up.


class Effort(Enum):
    """How many blocks the inputs of an entry may take, at the default number of calls."""

    GLANCE = 2_500_000  #: Only to see where they lead, so each is called once, and without the twin.
    PARTIAL = 5_000_000  #: For an entry to a function that another entry has reached already.
    WIDE = 10_000_000  #: For further inputs and a search, where the sample has reached too little.
    FULL = 15_000_000
    DRIVER = 200_000_000


class Entry:
    def __init__(self, role: Role, name: str, calls: Sequence[Declaration], title: str = "") -> None:
        self.role = role
        self.name = name  #: The function to call.
        self.title = title or name  #: What reports call it.
        self.calls = calls  #: The package's declarations at which it enters.
        self.driver: Driver | None = None  #: If it is generated.
        #: Whether it passes only some of the inputs that its function takes, as a round trip does.
        self.is_narrow = False
        self.is_made_up = role in (Role.WRAPPER, Role.GUESSED)  #: Whether its state may be one that never occurs.

    def __repr__(self) -> str:
        return f"<Entry {self.title}>"


class Entries:
    """Finds the entries of one build."""

    def __init__(self, graph: CallGraph, drivers: Drivers) -> None:
        self.graph = graph
        self.written = list[Entry]()
        self._drivers = drivers
        self._public: dict[Declaration, list[list[Entry]]] = {}
        self._by_name: dict[str, Entry] = {}

    def add_written(self, drivers: Sequence[Declaration]) -> None:
        self.written += [Entry(Role.DRIVER, each.name, [each]) for each in drivers]

    def prepare(self, function: Declaration) -> None:
        """Generate all the drivers that may be run for an assembly function. They must be there before loading."""
        guessed = [each for group in self.public_above(function) for each in group if each.role is Role.GUESSED]
        for method in dict.fromkeys(each.driver.all_calls[-1] for each in guessed if each.driver):
            self.public_above(method)

    def hinted_as(self, name: str) -> str:
        """The function whose hints apply to a name. For an instance's driver, that is the generic function."""
        entry = self._by_name.get(name)
        return entry.calls[0].name if entry and entry.role is Role.EXPORTED else name

    def public_at(self, declaration: Declaration) -> list[Entry]:
        """The entries that call an exported function or method with any input that another package can."""
        return [entry for group in self._groups_at(declaration) for entry in group if not entry.is_narrow]

    def public_above(self, function: Declaration) -> list[list[Entry]]:
        """The public entries that may lead to a function without passing another, the nearest first.

        They come in groups. Those of one group differ only in how they make their objects, so one that works is enough.
        """
        above = self.graph.above(function, stops_at=self.public_at)
        return [group for declaration in above for group in self._groups_at(declaration)]

    def wrapper_at(self, declaration: Declaration) -> Entry | None:
        is_callable = declaration.has_body and declaration.name not in ("init", "main")
        if not (is_callable and self._drivers.recipes.operation(declaration)):
            return None
        return self._by_name.setdefault(declaration.name, Entry(Role.WRAPPER, declaration.name, [declaration]))

    def _groups_at(self, declaration: Declaration) -> list[list[Entry]]:
        if declaration not in self._public:
            is_public = declaration.is_exported and declaration.has_body
            if function := self._drivers.recipes.operation(declaration) if is_public else None:
                self._public[declaration] = list(filter(None, self._find_groups(declaration, function)))
            else:
                self._public[declaration] = [[entry] for entry in self._instances(declaration)] if is_public else []
        return self._public[declaration]

    def _find_groups(self, declaration: Declaration, function: Operation) -> list[list[Entry]]:
        generated = [self._generated(*each) for each in self._drivers.for_function(function).items()]
        signature, is_visible = function.signature, is_exported(declaration.receiver or declaration.name)
        parameters = [signature.receiver, *signature.params] if signature.receiver else signature.params
        is_direct = is_visible and all(is_flat(parameter.type) for parameter in parameters)
        direct = [Entry(Role.EXPORTED, declaration.name, [declaration])] if is_direct else []
        trips = [self._generated(*each) for each in self._drivers.round_trips(function).items()]
        for entry in trips:
            entry.is_narrow = True
        # The drivers of a constructor give it the same inputs, and show more of what it has made.
        return [generated + direct, trips] if function.made else [generated, direct, trips]

    def _instances(self, declaration: Declaration) -> Iterator[Entry]:
        for instance in self._drivers.recipes.instances(declaration):
            if driver := self._drivers.for_instance(instance):
                yield self._generated(driver, instance.name, Role.EXPORTED)

    def _generated(self, driver: Driver, title: str, role: Role = Role.CONSTRUCTED) -> Entry:
        if driver.name not in self._by_name:
            role = Role.GUESSED if driver.is_guess else role
            self._by_name[driver.name] = Entry(role, driver.name, driver.calls, title)
            self._by_name[driver.name].driver = driver
        return self._by_name[driver.name]
