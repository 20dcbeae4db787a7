"""The roots of every exception that gotool raises on purpose."""


class Error(Exception):
    """The input has errors or faults. The command line prints the message and exits with 1."""


class UsageError(Error):
    """The request itself is wrong, or a path cannot be read. The command line exits with 2."""
