"""Which parameters of a function its callers may make one buffer, by a standard interface or by its documentation."""

from __future__ import annotations

import re
from itertools import permutations

from gotool.syntax.comments import doc_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.verify.callers.mentions import Declaration
    from gotool.types.model import Signature

#: The methods of crypto/cipher's interfaces whose two buffers "must overlap entirely or not at all".
_CIPHER_METHODS = ("XORKeyStream", "CryptBlocks", "Encrypt", "Decrypt")
_CLAUSE_END = re.compile(r"[.;:](?:\s|$)")
_EXACTLY = re.compile(r"overlap (entirely|exactly|completely) or not at all")
_OVERLAP = r"\b(alias|overlap|in.place|the same (slice|buffer))"
_ALLOWS = re.compile(rf"\b(may|can|allowed to|safe to|safe for|supports)\b[^,]{{0,40}}{_OVERLAP}")
_DOUBT = re.compile(r"\b(not|never|no|cannot|unless|except|only|if|undefined)\b|n't")
_SHIFTED = re.compile(r"partial|inexact|shifted|offset")


def allowed_pairs(name: str, signature: Signature, declaration: Declaration | None) -> list[tuple[int, int]]:
    """The places of each possible output and input, where a receiver comes first. In doubt there are none."""
    names = [each.name.lower() for each in filter(None, (signature.receiver, *signature.params))]
    is_cipher = name in _CIPHER_METHODS and signature.receiver and len(signature.params) == 2 and not signature.results
    pairs = [(1, 2)] if is_cipher else []
    lines = doc_lines(declaration.file, declaration.node) if declaration else ()
    for clause in _CLAUSE_END.split(" ".join(line.strip("/ \t\r") for line in lines).lower()):
        named = [place for place, each in enumerate(names) if each in re.findall(r"\w+", clause)]
        if _EXACTLY.search(clause) or (_ALLOWS.search(clause) and not _DOUBT.search(clause)):
            pairs += permutations(named if len(named) > 1 else range(len(names)), 2)
        elif re.search(_OVERLAP, clause) and _DOUBT.search(clause) and not _SHIFTED.search(clause):
            return []
    return list(dict.fromkeys(pairs))
