"""The short cuts of start-up must give what Python's and argparse's long ways give."""

import importlib
import os
import py_compile
import random
import sys

import pytest

from gotool import importing
from gotool.cli import main
from gotool.cli.plain import PlainParser


@pytest.mark.parametrize("name", main._SHORT)
def test_a_plain_line_means_what_it_means_to_argparse(name):
    command, rng = importlib.import_module(f"gotool.cli.{name}"), random.Random(1)
    command.configure(plain := PlainParser())
    vocabulary = [
        *plain._options,
        *["arm64", "aarch64", "7", "1.5", "end", "bin", "", "a b"] * 2,
        "-",
        "--",
        "-1",
        "--ar",
    ]
    accepted = 0
    for _ in range(600):
        words = rng.choices(vocabulary, k=rng.randrange(7))
        if args := plain.parse(words):
            accepted += 1
            assert vars(args) == vars(main._parse_in_full(name, command, words)), words
    assert accepted > 50


def test_only_bytecode_that_is_up_to_date_is_taken(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "pycache_prefix", None)
    source = tmp_path / "sample.py"
    source.write_text("x = 1\n")

    def find():
        return importing._Finder.find_spec("gotool.sample", [str(tmp_path)])

    assert find() is None
    bytecode = py_compile.compile(source, dfile="moved.py", invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    code = find().loader.get_code("gotool.sample")
    assert (code.co_names, code.co_filename) == (("x",), str(source))
    times = source.stat().st_atime_ns, source.stat().st_mtime_ns
    os.utime(source, (1, 1))
    assert find() is None
    os.utime(source, ns=times)
    assert find()
    os.truncate(bytecode, 20)
    assert find() is None
