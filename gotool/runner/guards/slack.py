"""The bytes beside the package's data, which the guest can read. Inverting them shows whether an outcome needs them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.runner.process import Process
    from gotool.runner.routines import Routine
    from gotool.runner.variables import Slack


def data_slack(process: Process, routine: Routine) -> Slack:
    """The slack of all writable data, and of the read-only data that a routine names."""
    if routine.is_compiled:  # it finds its callees only as it runs
        return process.variables.slack_around(process.program.constants.apart)
    if routine.constants is None:
        reached = set(map(process.address_of, process.symbols_reached(routine.function)))
        routine.constants = [each for each in process.program.constants.apart if each[0] in reached]
    return process.variables.slack_around(routine.constants)
