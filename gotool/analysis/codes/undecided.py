"""The codes of what was not checked, and so is neither right nor wrong."""

from gotool.analysis.codes.code import Code, Level

NOT_CHECKED = Code(
    "not-checked",
    Level.UNDECIDED,
    "A file or a function was not checked",
    "whatever is wrong with it goes unseen",
    "Remove the cause that the message names, or accept it with a baseline.",
)
NOT_RUN = Code(
    "not-run",
    Level.UNDECIDED,
    "A function was not run, or not on all of its inputs",
    "whatever is wrong with it goes unseen",
    "Add the hint that the message suggests, or accept it with //gotool:skip or a baseline.",
)
LOW_COVERAGE = Code(
    "low-coverage",
    Level.UNDECIDED,
    "Too few of a function's lines were reached",
    "a bug in the other lines goes unseen",
    "See the lines with --html, and add hints or a driver that lead to them. --min-cover sets the share.",
)
