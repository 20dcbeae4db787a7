"""The codes of what running a package's own tests shows."""

from gotool.analysis.codes.code import Code, Level

TEST_FAILED = Code(
    "test-failed",
    Level.ERROR,
    "A test fails, or the tests do not build",
    "go test would fail on this target too",
    "Read the test's output, which is printed above the findings.",
)
TEST_UNDECIDED = Code(
    "test-undecided",
    Level.UNDECIDED,
    "A test could not be run to its end, or fails only under the guards",
    "what it would have shown goes unseen",
    "Leave out a test that needs the network or another process, with -- -skip NAME.",
)
SURVIVORS = Code(
    "survivors",
    Level.WARNING,
    "The tests still pass with an instruction changed",
    "a bug in those instructions would go unseen",
    "Add a test that tells each survivor from the original. One that cannot change any result needs none.",
)
