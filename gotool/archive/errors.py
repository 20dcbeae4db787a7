"""What goes wrong with an archive."""

from gotool.errors import Error


class ZipError(Error):
    """An archive or a member is damaged, unsupported or unsafe."""


class MissingMemberError(ZipError, KeyError):
    """No member has the name."""

    __str__ = Error.__str__  # KeyError's would quote the message


def about_member(archive_name: str, name: str, problem: object) -> str:
    """A message of one line, whatever the member's name holds."""
    return f"{archive_name}: {name}: {problem}".replace("\n", "\\n").replace("\t", "\\t")
