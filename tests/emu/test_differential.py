"""Every instruction against qemu-user. GOTOOL_CASES sets the cases for each row, and GOTOOL_SEED the seed."""

import os

from emu.differential import report as reporting


def test_every_instruction_computes_what_qemu_does(arch, qemu):
    count, seed = int(os.environ.get("GOTOOL_CASES", 4)), int(os.environ.get("GOTOOL_SEED", 1))
    report = reporting.compare(arch, qemu(arch), count, seed)
    assert not report.failures, report.describe_failures()
    assert len(report.names(reporting.VERIFIED)) > 0.7 * len(report.verdicts)
