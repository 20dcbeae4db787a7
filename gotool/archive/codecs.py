"""Decompression. Each method turns chunks of input into chunks of output of bounded size.

A library is imported only when a member needs it. All raise CodecError for a damaged stream.
"""

from __future__ import annotations

import sys

from zlib_ng import zlib_ng

from gotool.archive.records import LZMA_END_MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from gotool.archive.entry import Entry

    Chunks = Iterator[bytes]

CHUNK = 1 << 18
MAX_DICTIONARY = 2 << 30
_RAW_DEFLATE = -15
# Deflate expands at most 1,032 times and deflate64 about 30,000, so input this short may be expanded unchecked.
_SHORT_DEFLATE, _SHORT_DEFLATE64 = 1 << 16, 1 << 10
_DAMAGED, _CUT_OFF = "the compressed data is damaged", "the compressed data is cut off"


class CodecError(Exception):
    """Why a member cannot be decompressed."""


def _stored(entry: Entry, chunks: Chunks) -> Chunks:
    return chunks


def _deflate(entry: Entry, chunks: Chunks) -> Chunks:
    try:
        if entry.compressed_size <= _SHORT_DEFLATE:
            yield zlib_ng.decompress(b"".join(chunks), _RAW_DEFLATE, min(entry.size + 512, 4 * CHUNK))
            return
        decoder = zlib_ng.decompressobj(_RAW_DEFLATE)
        for chunk in chunks:
            while not decoder.eof and (output := decoder.decompress(chunk, CHUNK)):
                yield output
                chunk = decoder.unconsumed_tail
    except zlib_ng.error:  # type: ignore[misc]  # its stub declares an instance
        raise CodecError(_DAMAGED) from None
    if not decoder.eof:
        raise CodecError(_CUT_OFF)


def _deflate64(entry: Entry, chunks: Chunks) -> Chunks:
    decoder = _optional("inflate64", entry).Inflater()
    try:
        for chunk in chunks:
            for at in range(0, len(chunk), _SHORT_DEFLATE64):
                if not decoder.eof:
                    yield decoder.inflate(chunk[at : at + _SHORT_DEFLATE64])
    except ValueError:
        raise CodecError(_DAMAGED) from None


def _bzip2(entry: Entry, chunks: Chunks) -> Chunks:
    import bz2

    return _frames(entry, chunks, bz2.BZ2Decompressor, OSError)


def _xz(entry: Entry, chunks: Chunks) -> Chunks:
    import lzma

    return _frames(entry, chunks, lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ, MAX_DICTIONARY), lzma.LZMAError)


def _zstd(entry: Entry, chunks: Chunks) -> Chunks:
    zstd = _optional("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd", entry)
    return _frames(entry, chunks, zstd.ZstdDecompressor, zstd.ZstdError)


def _lzma(entry: Entry, chunks: Chunks) -> Chunks:
    """Zip's header is a version, a length and the five bytes of properties that also start a .lzma file."""
    import lzma
    from itertools import chain

    first = next(chunks, b"")
    if len(first) < 9 or first[2:4] != b"\5\0":
        raise CodecError(_DAMAGED)
    # No match reaches back past the start, so a larger dictionary would only cost memory.
    dictionary = min(int.from_bytes(first[5:9], "little"), 1 << max(entry.size.bit_length(), 12))
    size = b"\xff" * 8 if entry.flags & LZMA_END_MARKER else entry.size.to_bytes(8, "little")
    chunks = chain([first[4:5] + dictionary.to_bytes(4, "little") + size + first[9:]], chunks)
    return _frames(entry, chunks, lambda: lzma.LZMADecompressor(lzma.FORMAT_ALONE, MAX_DICTIONARY), lzma.LZMAError)


def _frames(entry: Entry, chunks: Chunks, new_decoder: Callable[[], Any], failure: type[Exception]) -> Chunks:
    """Drive a decoder with the interface of bz2's. Parallel compressors write several frames, one after another."""
    produced, chunk = 0, b""
    try:
        decoder = new_decoder()
        while not decoder.eof or produced < entry.size:
            if decoder.eof:
                chunk, decoder = decoder.unused_data, new_decoder()
            if decoder.needs_input and not (chunk := chunk or next(chunks, b"")):
                raise CodecError(_CUT_OFF)
            output, chunk = decoder.decompress(chunk, CHUNK), b""
            produced += len(output)
            yield output
    except failure as error:
        if "limit" in str(error):
            raise CodecError(f"its dictionary is larger than the limit of {MAX_DICTIONARY >> 30} GB") from None
        raise CodecError(_DAMAGED) from None


def _optional(module: str, entry: Entry) -> Any:
    try:
        return __import__(module, fromlist=["_"])
    except ImportError:
        advice = f"install the package {module}, which gotool's codecs extra includes"
        raise CodecError(f"{entry.method_name} needs another decoder: {advice}") from None


_DECODERS = {0: _stored, 8: _deflate, 9: _deflate64, 12: _bzip2, 14: _lzma, 20: _zstd, 93: _zstd, 95: _xz}


def decompress(entry: Entry, chunks: Chunks) -> Chunks:
    if not entry.compressed_size:  # some writers give an empty file a method but no stream
        return chunks
    if entry.method not in _DECODERS:
        raise CodecError(f"compression by {entry.method_name} is not supported")
    return _DECODERS[entry.method](entry, chunks)
