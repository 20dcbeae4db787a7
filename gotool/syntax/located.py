"""Where a node stands in its source."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.source import FileSet, Position
    from gotool.syntax.nodes import Node


class Located:
    """A base for results that hold syntax trees."""

    fileset: FileSet

    def position(self, node: Node) -> Position:
        """Where the node starts."""
        return self.fileset.position(node.pos)

    def end_position(self, node: Node) -> Position:
        """The place just past the node's last character."""
        return self.fileset.position(node.end)

    def text(self, node: Node) -> str:
        """The node as it is written, with the comments inside it."""
        return self.fileset.text(node.pos, node.end)
