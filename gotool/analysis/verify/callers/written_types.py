"""What the way in which a package writes its types says about where functions and methods can be found."""

from __future__ import annotations

from functools import cached_property

from gotool.syntax import nodes
from gotool.types.objects import is_exported
from gotool.types.universe import UNIVERSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence


class Types:
    def __init__(self, files: Sequence[nodes.File]) -> None:
        groups = [decl for file in files for decl in file.decls if isinstance(decl, nodes.GenDecl)]
        self._specs = [spec for group in groups for spec in group.specs if not isinstance(spec, nodes.ImportSpec)]
        self._named = {spec.name.name: spec.type for spec in self._specs if isinstance(spec, nodes.TypeSpec)}

    @cached_property
    def plain_fields(self) -> set[str]:
        """The names of the fields that are known to hold no function, in any type that has one."""
        fields = [field for spec in self._specs if spec.type for field in self._fields(spec.type)]
        return {name for name, _ in fields} - {name for name, type in fields if self.may_hold_function(type)}

    @cached_property
    def visible(self) -> set[str]:
        """The types whose methods other packages can call: the exported, and what something exported shows."""
        found = [name for name in self._named if is_exported(name)]
        variables = (spec for spec in self._specs if isinstance(spec, nodes.ValueSpec))
        values = (value for spec in variables if is_exported(spec.names[0].name) for value in spec.values)
        literals = (each for value in values for each in value.walk() if isinstance(each, nodes.CompositeLit))
        found += [name_of(each.type) for each in literals if each.type]
        for name in found:
            if isinstance(type := self._named.get(name), nodes.StructType):
                shown = (each for each in type.fields.fields if not each.names or is_exported(each.names[0].name))
                found += {name_of(part) for field in shown for part in field.type.walk()}.difference(found)
        return set(found)

    @cached_property
    def open_fields(self) -> set[str]:
        """The names of the fields from which other packages can take a function."""
        fields = (field for name in self.visible & self._named.keys() for field in self._fields(self._named[name]))
        return {name for name, type in fields if is_exported(name) and self.shows_function(type)}

    def fields_in(self, type: nodes.Node) -> list[str]:
        """The fields that may hold a function, in a type and in the types that it is made of."""
        return [name for name, each in self._fields(type) if self.may_hold_function(each)]

    def may_hold_function(self, type: nodes.Node) -> bool:
        """Whether it may, other than in a field. A type parameter may, and so may another package's type."""
        return any(
            isinstance(part, nodes.FuncType | nodes.InterfaceType | nodes.Selector)
            or (isinstance(part, nodes.Ident) and part.name not in self._named and not _is_plain(part.name))
            for part in self._parts(type, into_structs=False)
        )

    def shows_function(self, type: nodes.Node) -> bool:
        """Whether it says that it holds one, other than in a field, or that it holds anything."""
        parts = self._parts(type, into_structs=False)
        return any(isinstance(each, nodes.FuncType) or name_of(each) == "any" for each in parts)

    def _fields(self, type: nodes.Node) -> Iterator[tuple[str, nodes.Node]]:
        for part in self._parts(type, into_structs=True):
            for field in part.fields.fields if isinstance(part, nodes.StructType) else ():
                embedded = field.type.x if isinstance(field.type, nodes.Star) else field.type
                yield from ((name_of(name), field.type) for name in field.names or (embedded,))

    def _parts(self, type: nodes.Node, into_structs: bool) -> Iterator[nodes.Node]:
        pending, seen = [type], set()
        while pending:
            yield (part := pending.pop())
            if isinstance(part, nodes.Ident) and part.name in self._named and part.name not in seen:
                seen.add(part.name)
                pending.append(self._named[part.name])
            elif isinstance(part, nodes.ArrayType):
                pending.append(part.elem)
            elif isinstance(part, nodes.StructType):
                pending += [field.type for field in part.fields.fields if into_structs]
            elif not isinstance(part, nodes.FuncType | nodes.InterfaceType | nodes.Selector):
                pending += part.children()


def _is_plain(name: str) -> bool:
    return name in UNIVERSE and name != "any"


def name_of(node: nodes.Node) -> str:
    """The name that an identifier or a selector ends in. Anything else has none."""
    node = node.name if isinstance(node, nodes.Selector) else node
    return node.name if isinstance(node, nodes.Ident) else ""
