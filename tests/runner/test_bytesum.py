"""Tests one function on all four targets against a numpy reference."""

import numpy as np
import pytest

import gotool


@pytest.fixture(scope="module", params=["arm64", "ppc64", "ppc64le", "loong64"])
def package(request):
    return gotool.load("testdata/bytesum", arch=request.param)


@pytest.mark.parametrize("size", [0, 1, 7, 8, 9, 1000])
def test_xor(package, size):
    a, b = np.random.default_rng(size).integers(0, 256, (2, size), dtype=np.uint8)
    dst = np.zeros(size, np.uint8)
    package["Xor"](dst, a, b)
    np.testing.assert_array_equal(dst, a ^ b)


def test_short_input_is_caught(package):
    with pytest.raises(gotool.Fault, match="past the end of b"):
        package["Xor"](bytearray(9), bytes(9), bytes(8))
