"""Packages that have a build with assembly, and one without."""

from planted import write_package

import gotool

F = "func f(p []byte) uint64"
ADD_UP = "(p []byte) (sum uint64) {\n\tfor _, b := range p {\n\t\tsum += uint64(b)\n\t}\n\treturn\n}"
# Adds up the first byte of each word. It needs a slice of whole words that is not empty.
WORDS = """MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOV $0, R6 | loop: | ! MOV (R4), R7 | LOADB (R4), R7 | ADD R7, R6
    | ADD $8, R4 | ADD $-8, R5 | IFNONZERO loop | MOV R6, ret+24(FP)"""
FIRST_BYTES = (
    "(p []byte) (sum uint64) {\n\tfor i := 0; i+8 <= len(p); i += 8 {\n\t\tsum += uint64(p[i])\n\t}\n\treturn\n}"
)


def write(folder, arch, body, *, ours=F, shared="", pure=None, module="m", tag=None, **files):
    """A package whose assembly has the declarations `ours`. The build without it has `pure` instead."""
    marked = write_package(folder, shared, {arch: body})
    (folder / "go.mod").write_text(f"module {module}\n\ngo 1.24\n")
    wanted = f"{arch} && !{tag}" if tag else arch
    if tag:
        source = folder / f"p_{arch}.s"
        source.write_text(f"//go:build !{tag}\n\n{source.read_text(encoding='utf-8')}", encoding="utf-8")
        marked = [(name, line + 2) for name, line in marked]
    (folder / "fast.go").write_text(f"//go:build {wanted}\n\npackage p\n\n{ours}\n")
    if pure is not None:
        (folder / "pure.go").write_text(f"//go:build !({wanted})\n\npackage p\n\n{pure}\n")
    for name, text in files.items():
        (folder / f"{name}.go").write_text(f"package p\n\n{text}\n")
    return marked


def verify(folder, **options):
    return gotool.verify(folder, calls=500, jobs=1, **options)
