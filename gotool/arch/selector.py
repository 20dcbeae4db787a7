"""The registers that compiled Go may use, and the Go assembly for each operation of the compiler's IR.

Each architecture's package has a module `selector` that fills this in. `gotool.compile.ir` lists the operations.

In a template, `a`, `b` and `c` stand for the arguments, `d` for the result, `m` for the memory operand or symbol, and
`L` for the label. `t` and `f` are an integer and a floating-point register that it may overwrite. The result may share
a register with an argument, so a template sets it last.
"""

from __future__ import annotations

from gotool.arch.targets import TARGETS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Selector:
    integers: tuple[str, ...]  #: the registers to allocate, in order of preference
    floats: tuple[str, ...]
    #: Registers that are never allocated and never carry arguments. The last of each kind is `t` or `f`.
    integer_scratch: tuple[str, str, str]
    float_scratch: tuple[str, str, str, str]
    #: By operation. One whose name ends in `$` is preferred where the last argument is a constant.
    templates: Mapping[str, str]
    #: The constants that an operation's last argument may be. Any other is loaded into a register first.
    immediates: Mapping[str, range]


def selector_for(arch: str) -> Selector:
    found: Selector = __import__(f"gotool.arch.{TARGETS[arch]}.selector", fromlist=["SELECTOR"]).SELECTOR
    return found


def each(pattern: str, template: str, variants: str) -> dict[str, str]:
    """A family of templates. In `each("add.{}", "FADD{} b, a, d", "f32=S f64=D")`, each pair fills in the gaps."""
    pairs = (variant.split("=") for variant in variants.split())
    return {pattern.format(name): template.format(*filling.split(",")) for name, filling in pairs}
