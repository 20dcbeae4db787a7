"""The limits on types whose cost would otherwise grow much faster than their source."""

from gotool.errors import Error

#: A few generic declarations can describe a type that takes exponentially many instances to spell out.
MAX_INSTANCES = 50_000

#: Each type of a chain of embeddings has the members of all below it, so they number the square of its length.
MAX_EMBEDDING_DEPTH = 1000


class LimitExceeded(Error):
    """A type is past one of these limits, which ends the check of its package."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem} (implementation limit)")


def check_embedding_depth(depth: int) -> None:
    if depth > MAX_EMBEDDING_DEPTH:
        raise LimitExceeded(f"fields or methods are embedded more than {MAX_EMBEDDING_DEPTH} levels deep")
