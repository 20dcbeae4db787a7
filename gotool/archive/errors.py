"""What goes wrong with an archive."""

from gotool.errors import Error


class ZipError(Error):
    """An archive or a member is damaged, unsupported or unsafe."""


class MissingMemberError(ZipError, KeyError):
    """No member has the name."""

    __str__ = Error.__str__  # KeyError's would quote the message


def about_member(archive_name: str, name: str, problem: object) -> str:
    return one_line(f"{archive_name}: {name}: {problem}")


def one_line(message: str) -> str:
    """A member's name in it must not start a line that looks like another message."""
    return message.replace("\n", "\\n").replace("\t", "\\t")
