"""Drivers: Go functions with flat parameters, through which code that needs state is entered.

A user writes one, and marks it `//gotool:verify`. For the usual shapes of an API they are generated: the objects are
made by their recipes, the function is called twice, and then the objects are read out.

    func gotoolDriver4(key *[32]byte, p []byte, p2 []byte) (int, int, []byte) {
        value := New(key)
        value2, err := value.Write(p)
        ...
        return value2, value3, value.Sum(nil)
    }

Each beginning of a driver is a driver too, so that the values which its parameters need are found a call at a time.
"""

from __future__ import annotations

from itertools import islice

from gotool.analysis.verify.callers.bodies import Body, BuildDrivers, fills_dst, takes_input
from gotool.analysis.verify.callers.recipes import (
    MOST_RECIPES,
    is_bytes,
    is_flat,
    mode_for,
)
from gotool.types import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.verify.callers.bodies import Driver
    from gotool.analysis.verify.callers.driver_file import DriverFile
    from gotool.analysis.verify.callers.graph import CallGraph
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.analysis.verify.callers.recipes import Operation, Recipes

#: For the start of a function's name, that of the one which makes valid input for it.
_INVERSES = {
    "Open": "Seal",
    "Decode": "Encode",
    "Decompress": "Compress",
    "Uncompress": "Compress",
    "Decrypt": "Encrypt",
}


class Drivers:
    """Chooses the drivers to generate for each function of one build."""

    def __init__(self, file: DriverFile, recipes: Recipes, graph: CallGraph) -> None:
        self.recipes = recipes
        self.made = BuildDrivers(file, recipes, graph)
        self._graph = graph

    def for_function(self, function: Operation) -> dict[Driver, str]:
        """The drivers that enter an exported function or method, the most promising first, each with its title."""
        found: dict[Driver, str] = {}
        for body in self._bodies(function):
            if body.parameters and body.has_objects and (driver := body.finish()):
                found.setdefault(driver, body.title)
        return dict(islice(found.items(), MOST_RECIPES))

    def for_instance(self, instance: Operation) -> Driver | None:
        """The driver that only calls an instance of a generic function, which has no name to be called by."""
        body = Body(self.made, 0)
        return body.finish() if body.enter(instance) and not body.has_objects else None

    def round_trips(self, function: Operation) -> dict[Driver, str]:
        """The drivers that give a decoder, or the like, what its inverse has made."""
        assert function.declaration
        declarations = map(self._graph.declarations.get, _inverse_names(function.declaration))
        operations = (self.recipes.operation(each) for each in declarations if each and each.has_body)
        if not (inverse := next(filter(_gives_bytes, filter(None, operations)), None)):
            return {}
        bodies = (Body(self.made, variant) for variant in range(MOST_RECIPES))
        return {each: body.title for body in bodies if body.round_trip(inverse, function) and (each := body.finish())}

    def _bodies(self, function: Operation) -> Iterator[Body]:
        if mode := mode_for(function):
            yield from islice(self._bodies(mode), MOST_RECIPES - 1)
        is_constructor = function.made and not is_flat(function.made) and not function.signature.receiver
        recipe = self.recipes.recipe(function) if is_constructor else None
        if not recipe:
            yield from (body for variant in range(MOST_RECIPES) if (body := Body(self.made, variant)).enter(function))
            return
        methods = (each for each in self.recipes.methods_of(function) if takes_input(each))
        for method in islice(methods, MOST_RECIPES - 1):
            if (body := Body(self.made, 0)).enter(method, recipe):
                yield body
        if (body := Body(self.made, 0)).enter(function):
            yield body


def _inverse_names(function: Declaration) -> Iterator[str]:
    """What the inverse may be called. As in encoding/base64, only another form of it may say what it has made."""
    for start, other in _INVERSES.items():
        if function.short_name.startswith(start):
            name = other + function.short_name.removeprefix(start)
            yield from (
                f"{function.receiver}.{each}".lstrip(".") for each in (name, f"Append{name}", f"{name}ToString")
            )


def _gives_bytes(function: Operation) -> bool:
    first = next((each.type for each in function.signature.results), model.INVALID)
    return is_bytes(first) or bool(first.underlying.flags & model.STRING) or fills_dst(function)
