"""The parser beside go/parser, on Go's own source and on damaged copies of it."""

import json
import random
import subprocess
from pathlib import Path

import pytest

from gotool.source import FileSet, SourceError, SourceFile
from gotool.syntax import nodes
from gotool.syntax.parser import parse_file
from gotool.syntax.scanner import KEYWORDS, LEXEME, OPERATORS, PUNCTUATION


@pytest.fixture(scope="module")
def go_parser(go):
    def verdicts(sources):
        command = [go, "run", str(Path(__file__).parent / "oracle" / "main.go")]
        done = subprocess.run(command, input=json.dumps(sources), capture_output=True, text=True, check=True)
        return json.loads(done.stdout)

    return verdicts


@pytest.fixture(scope="module")
def samples(goroot):
    paths = sorted(path for path in (goroot / "src").rglob("*.go") if "testdata" not in path.parts and path.is_file())
    texts = [path.read_text(encoding="utf-8") for path in random.Random(1).sample(paths, 250)]
    return [text for text in texts if text.isascii() and len(text) < 100_000]


def parse(text, **options):
    return parse_file(FileSet(), SourceFile("x.go", text), **options)


def test_every_expression_has_the_same_extent(go_parser, samples):
    for text, verdict in zip(samples, go_parser(samples), strict=True):
        spans = {f"{node.pos}-{node.end}" for node in parse(text).walk() if isinstance(node, nodes.Expr)}
        assert spans == set(verdict["spans"])


def test_skipping_bodies_changes_no_declaration(samples):
    for text in samples:
        full, skipped = ([(d.pos, d.end) for d in parse(text, skip_bodies=skip).decls] for skip in (False, True))
        assert full == skipped


def test_damaged_source_gets_the_same_verdict(go_parser, samples):
    rng = random.Random(2)
    pieces = [text[d.pos - 1 : d.end - 1] for text in samples[:80] for d in parse(text).decls if d.end - d.pos < 600]
    spare = [*KEYWORDS, *PUNCTUATION * 4, *(op for op in OPERATORS if op != "~"), "x", "1", '"s"', "\n", *[""] * 60]
    sources = []
    for _ in range(3000):
        lexemes = LEXEME.findall(rng.choice(pieces))
        lexemes[rng.randrange(len(lexemes))] = f" {rng.choice(spare)} "
        sources.append(f"package p\n{''.join(lexemes)}\n")
    refused = same_message = 0
    for text, verdict in zip(sources, go_parser(sources), strict=True):
        try:
            parse(text)
        except SourceError as error:
            assert verdict["message"], text
            refused += 1
            first = error.diagnostics[0]
            same_message += (first.line, first.message) == (verdict["line"], verdict["message"])
        else:
            assert not verdict["message"], text
    assert same_message > 0.85 * refused
