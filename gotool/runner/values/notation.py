"""The notation of values: what `gotool run` reads and prints, and what a finding gives as a command to paste."""

from __future__ import annotations

import math
import os
import re
import stat
from itertools import pairwise

from gotool import constant
from gotool.errors import Error
from gotool.packages.observations import cannot_repeat
from gotool.runner.faults import ArgumentError
from gotool.runner.guards.buffers import MAX_BUFFER_BYTES
from gotool.runner.values import codecs as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

    from gotool.runner.arguments import ArgumentLayout
    from gotool.runner.go_code import GoCode
    from gotool.runner.values.codecs import Codec

_LONGEST_SHOWN = 4096  # bytes or items; --json has them all
_LARGEST_COPIED = 1 << 24
_SHORT = 16  # bytes that are clearest as they are
_LONGEST_PERIOD = 8192
_FORMS = ("hex", "zero", "repeat")
_RUN = rb"(?s)(.{1,8}?)\1{127,}+"  # of one element, long enough to be worth a part of its own
_RESLICED = re.compile(r"((?:hex|zero|repeat):.*)\[:(\d{1,20})\]")
_PIECE = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|."""


class Reader:
    """Reads text as a value of a Go type."""

    def __init__(self, go: GoCode) -> None:
        self._go = go

    def read(self, text: str, codec: Codec | None, name: str) -> Any:
        """The value that a text stands for. With no codec, that is raw bytes."""
        if isinstance(codec, values.Number):
            return self._number(text, codec, name)
        if isinstance(codec, values.Slice) and (cut := _RESLICED.fullmatch(text)):
            return values.Resliced(_raw_bytes(cut[1], name) or b"", int(cut[2]))
        if (data := _raw_bytes(text, name)) is not None:
            return data
        if text[:1] in ('"', "`") and len(text) > 1 and text[-1] == text[0]:
            return bytearray(constant.string_bytes(self._constant(text, name, "string")))
        if isinstance(codec, values.String) or codec is None:
            return _utf8(text)
        if text == "nil":
            return None
        target = codec.element if isinstance(codec, values.Pointer) else codec
        if text[:1] + text[-1:] == "{}" and isinstance(target, values.Record):
            return self._record(text, target, name)
        element = _element(codec)
        if text[:1] + text[-1:] == "[]" and element is not codec:
            return [self.read(item, element, f"{name}[{n}]") for n, item in enumerate(_split(text))]
        if isinstance(codec, values.Pointer) and codec.is_untyped and re.fullmatch(r"0x[\da-fA-F]+", text):
            return int(text, 16)
        if values.is_byte(element):
            return _utf8(text)
        raise ArgumentError(
            f"{name} is {codec.with_article} and takes [1,2,3], {{field:1}}, hex:, zero:, @file or nil, not {text!r}"
        )

    def read_all(self, texts: Sequence[str], parameters: ArgumentLayout, read_only: Collection[str]) -> list[Any]:
        """A function's arguments. `same:NAME` is the very buffer of an earlier one."""
        parameters.check_count(len(texts))
        if unknown := sorted(set(read_only).difference(parameters.names)):
            raise ArgumentError(f"it has no argument {unknown[0]}")
        given: dict[str, Any] = {}
        for text, codec, name in zip(texts, parameters.codecs, parameters.names, strict=True):
            if text.startswith("same:") and text[5:] not in given:
                raise ArgumentError(f"{name}: same: takes the name of an earlier argument")
            given[name] = given[text[5:]] if text.startswith("same:") else self.read(text, codec, name)
        return [_read_only(value) if name in read_only else value for name, value in given.items()]

    def _record(self, text: str, record: values.Record, name: str) -> dict[str, Any]:
        codecs = {field: codec for field, _, codec in record.fields if field != "_"}
        fields = {}
        for position, item in enumerate(_split(text)):
            key, colon, rest = item.partition(":")
            if not (colon and key.strip() in codecs):
                if position >= len(codecs):
                    raise ArgumentError(f"{name} is {record.with_article}, which has no field for {item!r}")
                key, rest = list(codecs)[position], item
            fields[key.strip()] = self.read(rest.strip(), codecs[key.strip()], f"{name}.{key.strip()}")
        return fields

    def _number(self, text: str, codec: Codec, name: str) -> Any:
        if text.lstrip("+-").lower() in ("inf", "nan") or text in ("-0", "-0.0"):  # no Go constant is one of these
            if codec.number_kind in "fc":
                return float(text)
            return 0 if text == "-0" else text  # The codec refuses the text, and says what it wants.
        if codec.number_kind == "c" and (parts := _non_finite_complex(text)):
            return parts
        value = self._constant(text, name, "bool" if codec.number_kind == "b" else "number")
        if codec.number_kind == "b":
            return value
        real, imaginary = (constant.float64(part(value)) for part in (constant.real, constant.imag))
        if codec.number_kind in "iu":
            whole = constant.to_int(value)
            return real if whole is None else whole
        if math.isinf(real) or math.isinf(imaginary):
            raise ArgumentError(f"{name} is {codec.with_article}, and {text} is out of its range")
        return complex(real, imaginary) if imaginary else real

    def _constant(self, text: str, name: str, wanted: str) -> Any:
        if wanted == "number" and re.fullmatch(r"-?(0|[1-9]\d{0,30})", text):
            return int(text)
        try:
            value = self._go.declarations.evaluate(text).value
        except Error:
            value = None
        kind = constant.kind(value)
        if wanted != ("number" if kind in ("int", "float", "complex") else kind):
            raise ArgumentError(f"{name} takes a {wanted}, not {text!r}")
        return value


def _non_finite_complex(text: str) -> complex | None:
    """A number such as `inf+1i`, which no Go constant is."""
    if "inf" not in text and "nan" not in text:
        return None
    try:
        return complex(text.removesuffix(")").removeprefix("(").removesuffix("i") + "j")
    except ValueError:
        return None


def _element(codec: Codec) -> Codec:
    """What a slice, an array or a pointer holds. A pointer to an array holds the array's elements."""
    if isinstance(codec, values.Pointer) and isinstance(codec.element, values.Array):
        codec = codec.element
    return codec.element if isinstance(codec, values.Reference | values.Array) else codec


def _read_only(value: Any) -> Any:
    if isinstance(value, bytearray):
        return memoryview(value).toreadonly()
    return tuple(value) if isinstance(value, list) else value


def _utf8(text: str) -> bytearray:
    return bytearray(text.encode(errors="surrogateescape"))


def _raw_bytes(text: str, name: str) -> bytearray | None:
    if text.startswith("@"):
        return _file_bytes(text[1:], name)
    form, _, rest = text.partition(":")
    if form in _FORMS and "+" in text:
        return _joined(text.split("+"), name)
    if form == "hex":
        try:
            return bytearray.fromhex(rest)
        except ValueError:
            raise ArgumentError(f"{name}: hex: takes pairs of hexadecimal digits") from None
    if form in ("zero", "repeat"):
        size, _, digits = rest.partition(":") if form == "repeat" else (rest, "", "00")
        if not size.isdecimal() or len(size) > 20 or int(size) > MAX_BUFFER_BYTES:
            raise ArgumentError(
                f"{name}: {form}: takes a number of bytes, up to the limit of {MAX_BUFFER_BYTES >> 30} GB"
            )
        data = _raw_bytes(f"hex:{digits}", name)
        if not data:
            raise ArgumentError(f"{name}: repeat: takes a number of bytes and a pattern, as in repeat:100:01ff")
        data *= int(size) // len(data) + 1
        del data[int(size) :]
        return data
    return None


def _joined(parts: Sequence[str], name: str) -> bytearray:
    data = bytearray()
    for part in parts:
        if part.partition(":")[0] not in _FORMS:
            raise ArgumentError(f"{name}: + joins parts that start with hex:, zero: or repeat:, not {part!r}")
        data += _raw_bytes(part, name) or b""
        if len(data) > MAX_BUFFER_BYTES:
            raise ArgumentError(f"{name} is larger than the limit of {MAX_BUFFER_BYTES >> 30} GB")
    return data


def _file_bytes(path: str, name: str) -> bytearray:
    cannot_repeat()
    status = os.stat(path)
    if stat.S_ISCHR(status.st_mode) and path != os.devnull:
        raise ArgumentError(f"{name}: {path} is a device, which may never end; zero: and repeat: take a length")
    if status.st_size > MAX_BUFFER_BYTES:
        raise ArgumentError(f"{name}: {path} is larger than the limit of {MAX_BUFFER_BYTES >> 30} GB")
    with open(path, "rb") as file:
        return bytearray(file.read())


def _split(text: str) -> list[str]:
    """The items between a pair of brackets."""
    items, depth = [""], 0
    for piece in re.findall(_PIECE, text[1:-1], re.DOTALL):
        depth += (piece in ("[", "{", "(")) - (piece in ("]", "}", ")"))
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in (items if items[-1].strip() else items[:-1])]


def read_register(text: str, name: str) -> Any:
    """A register's starting value: a number, lanes in brackets, the names of flags, or bytes.

    An integer register gets the address of those, and a vector register the bytes themselves, in memory order.
    """
    from gotool.runner.values import registers

    if (data := _raw_bytes(text, name)) is not None:
        return data if name.startswith("R") else bytes(data)
    try:
        if text[:1] + text[-1:] == "[]":
            return [_plain_number(item) for item in _split(text)]
        if sized := re.fullmatch(r"float(32|64)\((.*)\)", text):
            return (registers.Float32 if sized[1] == "32" else registers.Float64)(sized[2])
        if registers.is_float_register(name) and "x" not in text:
            return float(text)
        return text if re.fullmatch(r"[A-Z][A-Z\d, ]*", text) and name[0] != "R" else int(text, 0)
    except ValueError:
        raise ArgumentError(f"{name} takes a number, [lanes], hex:, zero: or @file, not {text!r}") from None


def _plain_number(text: str) -> int | float:
    try:
        return int(text, 0)
    except ValueError:
        return float(text)


def snapshot(value: Any) -> object:
    """Something that compares equal before and after a call if the call did not change the value."""
    if not isinstance(value, bytearray):
        return repr(value)
    if len(value) < _LARGEST_COPIED:
        return bytes(value)
    from hashlib import sha256

    return sha256(value).digest()


def typed(value: Any, codec: Codec) -> Any:
    """Raw bytes as the numbers that they hold, where the Go type tells."""
    element = _element(codec)
    if not isinstance(value, bytearray) or not element.number_kind or values.is_byte(element):
        return value
    if len(value) % element.size:
        return value
    if element.number_kind == "b":
        return [values.truth(byte) for byte in value]
    return [complex(*row) if len(row) > 1 else row[0] for row in element.layout.iter_unpack(value)]


class Bits:
    """A register's value, with what it reads as: a number, lanes, or the names of flags."""

    def __init__(self, value: int, width: int, reading: str = "") -> None:
        self.hex = f"{value:#0{2 + width // 4}x}" if width > 64 else hex(value)
        self.reading = reading or (f"({value - (value >> 63 << 64)})" if width == 64 else "")
        self.json = value if width <= 64 else self.hex


def as_text(value: Any, *, exact: bool = False) -> str:
    """A value as `Reader` reads it. Unless it must be exact, it is spaced for the eye, and a long one is cut short."""
    comma, colon = (",", ":") if exact else (", ", ": ")
    match value:
        case None:
            return "nil"
        case bool():
            return str(value).lower()
        case Bits():
            return f"{value.hex} {value.reading}".rstrip()
        case str():
            return constant.quote(bytes(_utf8(value)))
        case complex():
            return f"({value.real!r}{value.imag:+}i)" if exact else f"{value.real!r}{value.imag:+}i"
        case dict():
            return "{" + comma.join(f"{key}{colon}{as_text(item, exact=exact)}" for key, item in value.items()) + "}"
        case bytes() | bytearray() | memoryview() if exact:
            return _shortest_bytes(bytes(value)) + (f"[:{value.length}]" if hasattr(value, "length") else "")
        case bytes() | bytearray() | list() | tuple():
            shown = value if exact else value[:_LONGEST_SHOWN]
            more = f" and {len(value) - len(shown)} more" if len(shown) < len(value) else ""
            if isinstance(shown, bytes | bytearray):
                return f"hex:{shown.hex()}{more}"
            return f"[{comma.join(as_text(item, exact=exact) for item in shown)}]{more}"
    return repr(value)


def _shortest_bytes(data: bytes) -> str:
    if data.count(0) == len(data):
        return f"zero:{len(data)}"
    periods = range(1, min(len(data) // 2, _LONGEST_PERIOD) + 1) if len(data) > _SHORT else ()
    period = next((size for size in periods if data.startswith(memoryview(data)[size:])), None)
    if period:
        return f"repeat:{len(data)}:{data[:period].hex()}"
    cuts = sorted({0, len(data), *(end for run in re.finditer(_RUN, data) for end in run.span())})
    return "+".join(_shortest_bytes(data[a:b]) for a, b in pairwise(cuts)) if len(cuts) > 2 else f"hex:{data.hex()}"


def as_command(words: Iterable[str]) -> str:
    """A line to paste into a shell. It has only printable characters, so that printing it changes nothing."""
    return " ".join(map(_shell_word, words))


def _shell_word(word: str) -> str:
    import shlex

    if word.isprintable():
        return shlex.quote(word)
    escaped = (
        each if each.isprintable() and each not in "'\\" else "".join(f"\\{byte:03o}" for byte in os.fsencode(each))
        for each in word
    )
    return f"$'{''.join(escaped)}'"


def as_json(value: Any) -> Any:
    match value:
        case Bits():
            return value.json
        case bytes() | bytearray():
            return value.hex()
        case float() if not math.isfinite(value):
            return repr(value)
        case complex():
            return {"real": as_json(value.real), "imag": as_json(value.imag)}
        case dict():
            return {field: as_json(item) for field, item in value.items()}
        case list() | tuple():
            return [as_json(item) for item in value]
    return value
