"""The codes of what is wrong with the files that steer a report."""

from gotool.analysis.codes.code import Code, Level

STALE_BASELINE = Code(
    "stale-baseline",
    Level.WARNING,
    "An entry of the baseline matches no finding",
    "the entry would hide the same mistake if it came back",
    "Run the same command with --update-baseline, or delete the entry's line.",
)
