"""The former way to name a target to `Codecs`."""

from gotool.arch.base import Backend


def Target(backend: Backend) -> str:
    return backend.arch
