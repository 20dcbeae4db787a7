"""The builds that one `check` covers."""

from __future__ import annotations

from gotool.errors import UsageError
from gotool.packages import cgo
from gotool.packages.context import BuildContext
from gotool.packages.ports import list_targets
from gotool.packages.settings import go_flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def check_contexts(
    systems: str | Iterable[str] | None, architectures: str | Iterable[str] | None, tags: str | Iterable[str] = ()
) -> list[BuildContext]:
    """A build context for each target, with cgo where Go would have it."""
    if go_flags().get("overlay"):
        raise UsageError("GOFLAGS has -overlay, which gotool does not apply, so it would check other files than go")
    tags = tags if isinstance(tags, str) else list(tags)
    targets = list_targets(_joined(systems), _joined(architectures))
    return [BuildContext(goos, goarch, tags, cgo=cgo.is_enabled(goos, goarch)) for goos, goarch in targets]


def _joined(names: str | Iterable[str] | None) -> str | None:
    return names if names is None or isinstance(names, str) else ",".join(names)
