"""Assembly that is written once for all targets, in words that stand for each one's own. R4 to R10 are free on all."""

import re

TARGETS = ("arm64", "ppc64", "ppc64le", "loong64")

# Each word on arm64, ppc64 and loong64.
_WORDS = {
    "MOV": ("MOVD", "MOVD", "MOVV"),
    "FMOV": ("FMOVD", "FMOVD", "MOVD"),
    "LOADB": ("MOVBU", "MOVBZ", "MOVBU"),
    "LOADW": ("MOVWU", "MOVWZ", "MOVWU"),
    "ADD": ("ADD", "ADD", "ADDV"),
    "SUB": ("SUB", "SUB", "SUBV"),
    "FADD": ("FADDD", "FADD", "ADDD"),
    "XOR": ("EOR", "XOR", "XOR"),
    "SHR": ("LSR", "SRD", "SRLV"),
    "IFZERO": ("CBZ R5,", "CMP R5, $0; BEQ", "BEQ R5,"),
    "IFNONZERO": ("CBNZ R5,", "CMP R5, $0; BNE", "BNE R5,"),
    "SYSCALL": ("SVC", "SYSCALL", "SYSCALL"),
    "SP_": ("RSP", "R1", "R3"),
    "TMP": ("R27", "R31", "R30"),
    "LINK": ("R30", "LR", "R1"),
    "HEADER": ("8", "32", "8"),  # bytes between the stack pointer and a callee's arguments
}


def spell(text, arch):
    column = ("arm64", "ppc64", "loong64").index(arch.removesuffix("le"))
    return re.sub(r"\w+", lambda word: _WORDS[word[0]][column] if word[0] in _WORDS else word[0], text)
