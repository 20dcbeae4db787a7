import pytest

import gotool


@pytest.fixture(scope="session")
def declare():
    """`declare(text)` checks declarations, and gives a function from a type's spelling to the type."""

    def check(text):
        result = gotool.check(source="package p\n" + text, arch="arm64")
        assert result.diagnostics == []

        def parse(spelling):
            return result.evaluate(spelling).type

        parse.package = result.package
        return parse

    return check
