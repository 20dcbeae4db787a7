import pytest

from gotool.checker import Checker, Config, ImportFailure
from gotool.source import FileSet, SourceFile
from gotool.syntax.parser import parse_file
from gotool.types.sizes import Sizes


class Program:
    """Packages given as text by import path. Each is checked lazily when it is imported."""

    def __init__(self, **packages):
        self.fileset = FileSet()
        self.texts = packages
        self.imported = []

    def checker(self, path="p", info=None):
        file = parse_file(self.fileset, SourceFile(f"{path}.go", self.texts[path]))
        return Checker(path, self.fileset, [file], Config(self.import_package, Sizes("arm64")), info)

    def import_package(self, path):
        self.imported.append(path)
        if path not in self.texts:
            raise ImportFailure("no such package")
        return self.checker(path).declare()


@pytest.fixture
def program():
    return Program
