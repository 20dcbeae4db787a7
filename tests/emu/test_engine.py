"""Our use of unicorn's C library."""

import ctypes
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from gotool.emu import engine

C_TYPES = {
    **dict.fromkeys(("int", "uc_err", "uc_arch", "uc_mode", "uc_control_type"), ctypes.c_int),
    **dict.fromkeys(("size_t", "uc_hook"), ctypes.c_size_t),
    "uint32_t": ctypes.c_uint32,
    "uint64_t": ctypes.c_uint64,
}


@pytest.mark.parametrize("name", engine.DECLARATIONS)
def test_each_function_is_declared_as_in_the_header(name):
    header = (Path(find_spec("unicorn").origin).parent / "include/unicorn/unicorn.h").read_text()
    result, parameters = re.search(rf"^(\w[\w *]*?) ?{name}\(([^)]*)\);", header, re.M).groups()
    fixed = [each.split() for each in parameters.split(",") if each.strip() != "..."]
    function = getattr(engine.library(), name)
    assert function.restype is (ctypes.c_char_p if result == "const char *" else C_TYPES[result])
    assert function.argtypes == [ctypes.c_void_p if "*" in words[-1] else C_TYPES[words[0]] for words in fixed]


def test_no_other_function_is_called():
    assert set(re.findall(r"\.(uc_\w+)", Path(engine.__file__).read_text())) == set(engine.DECLARATIONS)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts mappings against this limit")
def test_running_out_of_memory_is_an_exception():
    program = """
import resource
from gotool.emu.cpus import new_cpu
resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
try:
    kept = [new_cpu("arm64") for _ in range(50)]
except MemoryError as error:
    print(error)
"""
    assert "cannot reserve" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout


def test_the_flag_that_spares_the_looks_for_a_stop_is_found():
    made = engine.Engine(engine.ARCH_PPC, engine.MODE_PPC64 | engine.MODE_BIG_ENDIAN)
    assert 0 < ctypes.addressof(made._skips_checks) - made._handle.value < 4096
