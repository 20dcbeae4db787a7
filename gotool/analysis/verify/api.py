"""`gotool.verify`."""

from __future__ import annotations

from gotool.analysis.reports.baseline import Baseline
from gotool.analysis.results import MIN_COVER
from gotool.analysis.verify.driver import verify_packages
from gotool.analysis.verify.inputs.hints import Hint
from gotool.analysis.verify.settings import BUDGET, CALLS, TIME_LIMIT, Settings
from gotool.errors import ReadingPaths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from os import PathLike
    from typing import Any

    from gotool.analysis.results import Result
    from gotool.runner.package import Package

    Texts = str | Iterable[str]


def verify(
    *paths: str | PathLike[str],
    arch: str | None = None,
    cpu: str | None = None,
    tags: Texts = (),
    functions: Texts = (),
    reference: Callable[..., Any] | Mapping[str, Callable[..., Any]] | None = None,
    in_place: bool = True,
    hints: Texts = (),
    secret: Texts = (),
    cover: bool = False,
    min_cover: float = MIN_COVER,
    strict: bool = False,
    baseline: str | PathLike[str] | None = None,
    setup: Callable[[Package], object] | None = None,
    seed: int = 0,
    calls: int = CALLS,
    time_limit: float = TIME_LIMIT,
    budget: float = BUDGET,
    jobs: int | None = None,
) -> Result:
    """Vet packages, then call their functions under guards: by default, for every target that has assembly.

    `reference` has a Python function to compare with, by name; a lone one is for all `functions`. Unless `in_place`
    is false, the two are also compared with an output and an input as one buffer. Each of `hints` is like a comment,
    and may name its function: `"require block: len(p)%64 == 0"`. `setup` gets each package once it is loaded, to set
    its variables and its stand-ins. The other arguments are like the flags of `gotool verify`.
    """
    settings = Settings()
    settings.cpu, settings.tags, settings.functions = cpu, list(filter(None, _texts(tags))), _texts(functions)
    settings.hints = [Hint(*text.removeprefix("//gotool:").partition(" ")[::2]) for text in _texts(hints)]
    settings.hints += [Hint("secret", text) for text in _texts(secret)]
    settings.references = {"": reference} if callable(reference) else dict(reference or {})
    settings.in_place, settings.setup, settings.seed, settings.calls = in_place, setup, seed, calls
    settings.cover, settings.min_cover, settings.strict = cover, min_cover, strict
    settings.time_limit, settings.budget, settings.jobs = time_limit, budget, jobs
    with ReadingPaths():
        accepted = None if baseline is None else Baseline(baseline)  # A bad one is refused before the work.
        result = verify_packages(paths or ["."], arch, settings)
    if accepted:
        accepted.apply(result)
    return result


def _texts(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
