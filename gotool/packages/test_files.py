"""Tells when a package might build only together with its test files."""

from __future__ import annotations

import re

from gotool.syntax.nodes import Ident
from gotool.types.model import Named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.packages.checked import CheckedPackage


def may_depend_on_tests(checked: CheckedPackage, count: int) -> bool:
    """Whether the first `count` files could use something that the others, the tests, declare.

    If so they need a check of their own. It is rare, and checking them twice would take half as long again.
    """
    if checked.checker is None:
        return False
    tests_start = checked.files[count].base
    objects = checked.package.scope.objects
    types = (each.type for each in objects.values() if each.pos < tests_start)
    own_types = (each for each in types if isinstance(each, Named) and each.object.package is checked.package)
    if any(method.pos >= tests_start for each in own_types for method in each.methods):
        return True
    names = {name for name, each in objects.items() if each.pos >= tests_start}
    suspects = (file for file in checked.files[:count] if not names.isdisjoint(re.findall(r"\w+", file.source.text)))
    return any(isinstance(node, Ident) and node.name in names for file in suspects for node in file.walk())
