"""Types and objects as text, as go/types prints them."""

from __future__ import annotations

from gotool.constant import quote
from gotool.types import model, objects
from gotool.types.identity import method_order
from gotool.types.universe import COMPARABLE_INTERFACE, UNIVERSE, UNSAFE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.types.model import Signature, Term, Type, TypeParam
    from gotool.types.objects import Object, Package, Var

    Qualifier = Callable[[Package], str]
    Show = Callable[[Type], str]

_CHANNELS = {model.BOTH: "chan ", model.SEND: "chan<- ", model.RECEIVE: "<-chan "}
#: What lies deeper is left out. Nobody reads that far, and each level takes room on the C stack.
_MAX_DEPTH = 100


class Printer:
    """Call it with a type. The qualifier gives the prefix for a package's names: by default its path, "" for none."""

    __slots__ = ("_open", "field_packages", "param_names", "qualifier")

    def __init__(
        self, qualifier: Qualifier | None = None, param_names: bool = True, field_packages: bool = False
    ) -> None:
        self.qualifier = qualifier
        self.param_names = param_names
        self.field_packages = field_packages  #: to tell apart structs that would print alike
        self._open: set[Type] = set()

    def __call__(self, type: Type) -> str:
        if isinstance(type, model.Basic):
            return self._qualified(UNSAFE, "Pointer") if type is model.UNSAFE_POINTER else type.name
        if isinstance(type, model.TypeParam):
            name = type.object.name
            return f"{name}/* type parameter */" if name in UNIVERSE else name
        if type in self._open or len(self._open) >= _MAX_DEPTH:
            return "…"
        self._open.add(type)
        try:
            return self._declared(type) if isinstance(type, model.Declared) else self._literal(type)
        finally:
            self._open.discard(type)

    def signature(self, signature: Signature) -> str:
        """Without the word `func`."""
        text = self._type_params(signature.type_params) + self._variables(signature.params, signature.variadic)
        results = signature.results
        if len(results) == 1 and not results[0].name:
            return f"{text} {self(results[0].type)}"
        return f"{text} {self._variables(results)}" if results else text

    def terms(self, terms: Sequence[Term]) -> str:
        return " | ".join(("~" if term.tilde else "") + self(term.type) for term in terms)

    def object(self, declared: Object) -> str:
        """In the form of a declaration: `func p.F(x int)`, `type p.T struct{}`."""
        type, package, name = declared.type, declared.package, declared.name
        if isinstance(declared, objects.Func):
            return self._function(declared)
        if package and package.scope.objects.get(name) is declared:
            name = self._qualified(package, name)
        if isinstance(declared, objects.TypeName):
            return self._type_declaration(name, type)
        if isinstance(declared, objects.PackageName):
            path = declared.imported.path
            return f"package {name}" + (f" ({quote(path.encode())})" if path != name else "")
        if isinstance(declared, objects.Nil):
            return "nil"
        if isinstance(declared, objects.Var):
            return f"{'field' if isinstance(declared, objects.Field) else 'var'} {name} {self(type)}"
        if isinstance(declared, objects.Const):
            return f"const {name} {self(type)}"
        return f"{'label' if isinstance(declared, objects.Label) else 'builtin'} {name}"

    def _function(self, function: objects.Func) -> str:
        type, name = function.type, self._qualified(function.package, function.name)
        if not isinstance(type, model.Signature):
            return f"func {name}"
        if type.receiver:
            receiver = type.receiver.type
            name = f"({'interface' if isinstance(receiver, model.Interface) else self(receiver)}).{function.name}"
        return f"func {name}{self.signature(type)}"

    def _type_declaration(self, name: str, type: Type) -> str:
        if isinstance(type, model.TypeParam):
            return f"type parameter {name} {self(type.constraint)}"
        if not isinstance(type, model.Declared):
            return f"type {name}"
        head = f"type {name}{self._type_params(type.type_params)}"
        if isinstance(type, model.Alias):
            return f"{head} = {self(type.rhs or model.INVALID)}"
        return f"{head} {self(type.underlying)}"

    def _qualified(self, package: Package | None, name: str) -> str:
        prefix = package and (self.qualifier(package) if self.qualifier else package.path)
        return f"{prefix}.{name}" if prefix else name

    def _declared(self, type: model.Declared) -> str:
        name = self._qualified(type.object.package, type.object.name)
        if type.type_args:
            return f"{name}[{', '.join(map(self, type.type_args))}]"
        return name + self._type_params(type.type_params)

    def _literal(self, type: Type) -> str:
        if isinstance(type, model.Pointer):
            return "*" + self(type.element)
        if isinstance(type, model.Slice):
            return "[]" + self(type.element)
        if isinstance(type, model.Array):
            return f"[{type.length}]{self(type.element)}"
        if isinstance(type, model.Map):
            return f"map[{self(type.key)}]{self(type.element)}"
        if isinstance(type, model.Chan):
            inner = type.element
            ambiguous = (
                type.direction == model.BOTH and isinstance(inner, model.Chan) and inner.direction == model.RECEIVE
            )
            return _CHANNELS[type.direction] + (f"({self(inner)})" if ambiguous else self(inner))
        if isinstance(type, model.Signature):
            return "func" + self.signature(type)
        if isinstance(type, model.Struct):
            return self._struct(type)
        if isinstance(type, model.Interface):
            return self._interface(type)
        if isinstance(type, model.Union):
            return self.terms(type.terms)
        assert isinstance(type, model.Tuple)
        return self._variables(type.variables)

    def _struct(self, struct: model.Struct) -> str:
        owner = next((field for field in struct.fields if not field.exported), None) if self.field_packages else None
        fields = []
        for field in struct.fields:
            text = self(field.type) if field.embedded else f"{field.name} {self(field.type)}"
            if field is owner and field.package:
                text += f" /* package {field.package.path} */ "
            fields.append(f"{text} {quote(field.tag)}" if field.tag else text)
        return f"struct{{{'; '.join(fields)}}}"

    def _interface(self, interface: model.Interface) -> str:
        if interface is COMPARABLE_INTERFACE:
            return "interface{comparable}"
        if interface.implicit and len(interface.embeddeds) == 1:
            return self(interface.embeddeds[0])
        methods = [m.name + self(m.type).removeprefix("func") for m in sorted(interface.methods, key=method_order)]
        return f"interface{{{'; '.join([*methods, *map(self, interface.embeddeds)])}}}"

    def _variables(self, variables: Sequence[Var], variadic: bool = False) -> str:
        texts = []
        for at, variable in enumerate(variables, 1):
            type = variable.type
            if not variadic or at < len(variables):
                text = self(type)
            else:  # append's may be a string
                text = "..." + self(type.element) if isinstance(type, model.Slice) else self(type) + "..."
            texts.append(f"{variable.name} {text}" if variable.name and self.param_names else text)
        return f"({', '.join(texts)})"

    def _type_params(self, params: Sequence[TypeParam]) -> str:
        texts = []
        for param, following in zip(params, [*params[1:], None], strict=False):
            shares = following is not None and following.constraint is param.constraint
            texts.append(self(param) if shares else f"{self(param)} {self(param.constraint)}")
        return f"[{', '.join(texts)}]" if texts else ""


def type_string(type: Type, qualifier: Qualifier | None = None) -> str:
    return Printer(qualifier)(type)


def signature_string(signature: Signature, qualifier: Qualifier | None = None) -> str:
    return Printer(qualifier).signature(signature)
