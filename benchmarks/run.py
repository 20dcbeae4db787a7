"""Times gotool beside each peer, in one run, and prints the tables of docs/performance.md.

    python benchmarks/run.py [GROUP...]

Needs Go 1.27 and qemu-user on PATH, gotool installed beside this Python, and an idle machine.
"""

import argparse
import compileall
import importlib
import os
import tempfile
from pathlib import Path

import gotool

GROUPS = sorted(path.name.removesuffix("_jobs.py") for path in Path(__file__).parent.glob("*_jobs.py"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)} (default: all)")
    compileall.compile_dir(Path(gotool.__file__).parent, quiet=1)  # as pip does when it installs
    for group in parser.parse_args().groups or GROUPS:
        module = importlib.import_module(f"{group}_jobs")
        print(f"\n### {(module.__doc__ or group).splitlines()[0].rstrip('.')}\n")
        print("| Job | gotool | Peer | Times as fast |\n| --- | --- | --- | --- |")
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["GOTOOL_CACHE"] = os.path.join(scratch, "gotool-cache")
            for row in module.rows(Path(scratch)):
                print(row, flush=True)


if __name__ == "__main__":
    main()
