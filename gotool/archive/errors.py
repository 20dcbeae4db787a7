"""What goes wrong with an archive."""

from gotool.errors import Error


class ZipError(Error):
    """An archive or a member is damaged, unsupported or unsafe."""


class MissingMemberError(ZipError, KeyError):
    """No member has the name."""

    __str__ = Error.__str__  # KeyError's would quote the message
