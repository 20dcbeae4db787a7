"""Writing a file so that a failure, or a reader at the same time, never meets half of it."""

from __future__ import annotations

import os


def write_atomically(path: str, data: bytes) -> None:
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe must stay what it is
        with open(path, "wb") as file:
            file.write(data)
        return
    target = os.path.realpath(path)
    partial = f"{target}.{os.urandom(8).hex()}"
    try:
        with open(partial, "xb") as file:
            file.write(data)
        os.replace(partial, target)
    except OSError as error:
        error.filename = path
        raise
    finally:
        if os.path.exists(partial):
            os.unlink(partial)
