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

from gotool.analysis.verify.callers.bodies import Body, BuildDrivers, is_bytes, takes_input
from gotool.analysis.verify.callers.recipes import (
    MOST_RECIPES,
    is_flat,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gotool.analysis.verify.callers.bodies import Driver, DriverFile
    from gotool.analysis.verify.callers.graph import CallGraph
    from gotool.analysis.verify.callers.recipes import Operation, Recipes

#: For the start of a function's name, that of the one which makes valid input for it.
_INVERSES = {"Open": "Seal", "Decode": "Encode", "Decompress": "Compress", "Decrypt": "Encrypt"}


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

    def round_trips(self, function: Operation) -> dict[Driver, str]:
        """The drivers that give a decoder, or the like, what its inverse has made."""
        assert function.declaration
        start = next((each for each in _INVERSES if function.name.startswith(each)), "")
        name = function.declaration.name.replace(function.name, _INVERSES.get(start, "") + function.name[len(start) :])
        declaration = self._graph.declarations.get(name) if start else None
        inverse = self.recipes.operation(declaration) if declaration and declaration.has_body else None
        if not (inverse and inverse.signature.results and is_bytes(inverse.signature.results[0].type)):
            return {}
        bodies = (Body(self.made, variant) for variant in range(MOST_RECIPES))
        return {each: body.title for body in bodies if body.round_trip(inverse, function) and (each := body.finish())}

    def _bodies(self, function: Operation) -> Iterator[Body]:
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
