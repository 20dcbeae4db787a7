"""What makes a literal well formed, and the values of string and rune literals."""

from __future__ import annotations

import re

# These patterns are compiled on first use, by `re`'s own cache: most runs meet no literal that needs them.
_ESCAPE = r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{0,2}|u[0-9a-fA-F]{0,4}|U[0-9a-fA-F]{0,8}|.)"
_DECIMAL_PARTS = r"(0[bo]|)([0-9_]*)(\.[0-9_]*|)([ep][+-]?[0-9_]*|)(i?)"
_HEX_PARTS = r"(0x)([0-9a-f_]*)(\.[0-9a-f_]*|)(p[+-]?[0-9_]*|)(i?)"

_SIMPLE_ESCAPES = {"a": 7, "b": 8, "f": 12, "n": 10, "r": 13, "t": 9, "v": 11, "\\": 92}
_HEX_ESCAPE_LENGTHS = {"x": 4, "u": 6, "U": 10}
_BASE_NAMES = {"0b": "binary", "0o": "octal", "0x": "hexadecimal", "": "decimal"}


class LiteralError(ValueError):
    """A malformed literal. `offset` counts from its first character."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


def string_value(text: str) -> bytes:
    """The bytes of an interpreted or raw string literal."""
    if text[0] == "`":
        if len(text) < 2 or text[-1] != "`":
            raise LiteralError("raw string literal not terminated")
        return text[1:-1].replace("\r", "").encode()
    _require_closed(text, "string")
    if "\\" not in text:
        return text[1:-1].encode()
    value, done = bytearray(), 1
    for escape in re.finditer(_ESCAPE, text):
        value += text[done : escape.start()].encode()
        code = _escape_value(escape, '"')
        value += chr(code).encode() if escape[0][1] in "uU" else bytes([code])
        done = escape.end()
    return bytes(value + text[done:-1].encode())


def rune_value(text: str) -> int:
    """The code point of a rune literal."""
    _require_closed(text, "rune")
    if len(text) == 3:
        return ord(text[1])
    if text[1] == "\\" and (escape := re.compile(_ESCAPE).match(text, 1)):
        code = _escape_value(escape, "'")
        if escape.end() == len(text) - 1:
            return code
    raise LiteralError("illegal rune literal")


def _require_closed(text: str, kind: str) -> None:
    inside = text[1:-1]
    last_is_escaped = (len(inside) - len(inside.rstrip("\\"))) % 2
    if len(text) < 2 or text[-1] != text[0] or last_is_escaped:
        raise LiteralError(f"{kind} literal not terminated")


def _escape_value(match: re.Match[str], quote: str) -> int:
    escape = match[0]
    letter = escape[1]
    if letter == quote:
        return ord(quote)
    if letter in _SIMPLE_ESCAPES:
        return _SIMPLE_ESCAPES[letter]
    octal = letter in "01234567"
    if not octal and letter not in _HEX_ESCAPE_LENGTHS:
        raise LiteralError("unknown escape sequence", match.start() + 1)
    if len(escape) != _HEX_ESCAPE_LENGTHS.get(letter, 4):
        following = describe_character(match.string[match.end()])
        raise LiteralError(f"illegal character {following} in escape sequence", match.end())
    code = int(escape[1:], 8) if octal else int(escape[2:], 16)
    if code > (0xFF if octal else 0x10FFFF) or 0xD800 <= code < 0xE000:
        raise LiteralError("escape sequence is invalid Unicode code point", match.start() + 1)
    return code


def describe_character(character: str) -> str:
    code = f"U+{ord(character):04X}"
    return f"{code} '{character}'" if character.isprintable() else code


def number_kind(text: str) -> str:
    """Whether a number is an "int", a "float" or an "imag"."""
    if not text.strip("0123456789") and (text[0] != "0" or text == "0"):
        return "int"
    lowered = text.lower()
    if lowered.startswith("0x") and len(text) > 2 and not lowered[2:].strip("0123456789abcdef"):
        return "int"
    parts = re.match(_HEX_PARTS if lowered.startswith("0x") else _DECIMAL_PARTS, lowered)
    assert parts, "every part is optional"
    prefix, whole, fraction, exponent, imaginary = parts.groups()
    base = _BASE_NAMES[prefix]
    if fraction and prefix in ("0b", "0o"):
        raise LiteralError(f"invalid radix point in {base} literal", parts.start(3))
    if not (whole + fraction).strip("._"):
        raise LiteralError(f"{base} literal has no digits", parts.end(3))
    _check_exponent(parts)
    kind = "imag" if imaginary else "float" if fraction or exponent else "int"
    if kind == "int" and not prefix and whole[0] == "0":
        base = "octal"
    if base in ("binary", "octal") and (rest := whole.lstrip("01_" if base == "binary" else "01234567_")):
        raise LiteralError(f"invalid digit '{rest[0]}' in {base} literal", parts.end(2) - len(rest))
    digit = "[0-9a-fx]" if prefix == "0x" else "[0-9bo]"
    if "_" in text and (stray := re.search(f"(?<!{digit})_|_(?!{digit})", parts[0])):
        raise LiteralError("'_' must separate successive digits", stray.start())
    if parts.end() < len(text) or text[-1] == "I":
        offset = min(parts.end(), len(text) - 1)
        raise LiteralError(f"invalid character '{text[offset]}' in {base} literal", offset)
    return kind


def _check_exponent(parts: re.Match[str]) -> None:
    prefix, _, fraction, exponent, _ = parts.groups()
    if not exponent:
        if fraction and prefix == "0x":
            raise LiteralError("hexadecimal mantissa requires a 'p' exponent", parts.end(3))
    elif prefix != ("0x" if exponent[0] == "p" else ""):
        needed = "hexadecimal" if exponent[0] == "p" else "decimal"
        raise LiteralError(f"'{exponent[0]}' exponent requires {needed} mantissa", parts.start(4))
    elif not exponent[1:].strip("+-_"):
        raise LiteralError("exponent has no digits", parts.end(4))
