"""SVE, which Go's assembler takes only as WORDs, and which has no rows here.

capstone says whether a word is an instruction, which extension it needs, and which registers it uses. From that we
make a row for the one word. Zn has the unit of Vn, its low 128 bits, and the predicates are P0 to P15.
"""

from __future__ import annotations

import re
from functools import cache

from gotool.arch.arm64.fields import field_named
from gotool.isa.instruction import Instruction
from gotool.isa.row import Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

#: Our feature for each of capstone's groups, the rarest first. A word that needs any other is unknown to us.
_FEATURES = {
    **dict.fromkeys(("HasSVE2", "HasSVE2orSME", "HasSVE2AES", "HasSVE2SHA3", "HasSVE2SM4", "HasSVE2BitPerm"), "sve2"),
    "HasBF16": "bf16",
    "HasMatMulInt8": "i8mm",
    **dict.fromkeys(("HasSVE", "HasSVEorSME"), "sve"),
}
_CANCELLING = ("eor", "eors", "sub", "bic", "bics", "cmpeq", "cmpne")
_SELECTING = ("sel", "tbl", "tbx", "ext", "splice", "zip1", "zip2", "uzp1", "uzp2", "trn1", "trn2")
_BANKS = {**dict.fromkeys("xw", "R"), **dict.fromkeys("zvqdshb", "V"), "p": "P"}
_NAMED = {"sp": "RSP", "wsp": "RSP", "fp": "R29", "lr": "R30", "nzcv": "NZCV"}


@cache
def _disassembler() -> Any:
    import capstone

    disassembler = capstone.Cs(capstone.CS_ARCH_AARCH64, capstone.CS_MODE_ARM)
    disassembler.detail = True
    return disassembler


def _units(names: Iterable[str]) -> list[str]:
    numbered = ((name, re.fullmatch(r"([xwzvqdshbp])(\d+)", name)) for name in names)
    return list(filter(None, (_BANKS[match[1]] + match[2] if match else _NAMED.get(name) for name, match in numbered)))


@cache
def decode(word: int) -> Instruction | None:
    """The instruction for a word in SVE's group of encodings, which has no branches. It has no operands."""
    found = next(_disassembler().disasm(word.to_bytes(4, "little"), 0), None)
    groups = {found.group_name(group) for group in found.groups} if found else set()
    if not found or not groups or not groups <= _FEATURES.keys():
        return None
    read, written = (_units(map(found.reg_name, registers)) for registers in found.regs_access())
    sources = _units(re.findall(r"\w+", found.op_str.partition(",")[2]))
    if found.mnemonic in _CANCELLING and len({unit for unit in sources if unit[0] == "V"} or set(sources)) == 1:
        read = [unit for unit in read if unit[0] != sources[-1][0]] if "#" not in found.op_str else read
    # A vector that is written under a predicate keeps its other lanes, which may well be unset.
    read = [unit for unit in read if unit in sources or unit not in written or unit[0] == "R"]
    feature = next(feature for group, feature in _FEATURES.items() if group in groups)
    traits = [f"cpu={feature}", f"reads={','.join(read)}", f"writes={','.join(written)}"]
    if found.mnemonic in _SELECTING:
        traits.append("selects")
    if found.mnemonic.startswith("st"):
        traits.append("opaque")
    return Instruction(Row(f"sve.{found.mnemonic} - {word:08x} | {' '.join(traits)}", field_named), word, ())
