"""The roots of every exception that gotool raises on purpose."""


class Error(Exception):
    """The input has errors or faults. The command line prints the message and exits with 1."""


class UsageError(Error):
    """The request itself is wrong, or a path cannot be read. The command line exits with 2."""


def describe_os_error(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else str(error)


class ReadingPaths:
    """A context manager for the public functions: inside it, a path that cannot be read raises `UsageError`."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, OSError):
            raise UsageError(describe_os_error(error)) from error
