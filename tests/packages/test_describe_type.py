"""`check -c T`, and the positions of a result's nodes."""

import json

import gotool

SOURCE = """package p
import "sync"
type Entry struct {
    live bool
    Count int64
    *sync.Once
    tag [3]byte
}
func (Entry) Key() string
func (*Entry) reset(hard bool)
type Broken int
func (Broken) Parse(Missing)
"""


def test_a_type_shows_its_fields_offsets_and_methods(tree, cli):
    tree({"p.go": SOURCE})
    assert cli("check", "--arch", "386", "-c", "Entry", ".").stdout.splitlines() == [
        "Entry (type)",
        "struct, size 20, align 4",
        "  offset    size  field",
        "       0       1  live bool",
        "       1       3  (padding)",
        "       4       8  Count int64",
        "      12       4  *sync.Once",
        "      16       3  tag [3]byte",
        "      19       1  (padding)",
        "func (Entry) Do(f func())",
        "func (Entry) Key() string",
        "func (*Entry) reset(hard bool)",
    ]


def test_the_layout_as_json(tree, cli):
    tree({"p.go": SOURCE})
    found = json.loads(cli("check", "--json", "-c", "Entry", ".").stdout)
    assert (found["type"], found["size"], found["align"]) == ("p.Entry", 32, 8)
    assert found["fields"][0] == {
        "name": "live",
        "type": "bool",
        "embedded": False,
        "offset": 0,
        "size": 1,
        "padding": 7,
    }
    assert found["methods"][2] == {"name": "reset", "signature": "func(hard bool)", "pointer": True}


def test_an_interface_shows_the_methods_that_it_embeds(tree, cli):
    assert cli("check", "-c", "io.ReadCloser").stdout.splitlines()[1:] == [
        "interface, size 16, align 8",
        "func (io.ReadCloser) Close() error",
        "func (io.ReadCloser) Read(p []byte) (n int, err error)",
    ]


def test_an_error_in_a_method_is_reported(tree, cli):
    tree({"p.go": SOURCE})
    done = cli("check", "-c", "Broken", ".")
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "p.go:12:21: undefined: Missing\n")


def test_a_node_of_any_package_has_its_own_position(tree):
    tree({"go.mod": "module m\n", "a/a.go": "package a\nvar A = 1\n", "b/b.go": "package b\n\n\nvar B = 22\n"})
    result = gotool.check("./...")
    [value] = result.packages[1].files[0].decls[0].specs[0].values
    assert (str(result.position(value)), result.end_position(value).column, result.text(value)) == (
        "b/b.go:4:9",
        11,
        "22",
    )
