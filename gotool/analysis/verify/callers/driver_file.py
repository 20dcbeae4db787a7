"""The Go file of a package's generated drivers, with the helpers that they call."""

from __future__ import annotations

from gotool.source import SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from gotool.types.objects import Package

_HELPERS = {
    "gotoolReader": """type gotoolReader struct{ state uint64 }

func (r *gotoolReader) Read(p []byte) (int, error) {
	for i := range p {
		r.state = r.state*6364136223846793005 + 1442695040888963407
		p[i] = byte(r.state >> 56)
	}
	return len(p), nil
}
""",
    # That is more than a block of any sponge. How much one call gives may differ between builds.
    "gotoolFill": """func gotoolFill(r interface{ Read([]byte) (int, error) }) []byte {
	p := make([]byte, 200)
	for rest := p; len(rest) > 0; {
		n, err := r.Read(rest)
		if n == 0 || err != nil {
			return nil
		}
		rest = rest[n:]
	}
	return p
}
""",
    "gotoolWriter": """type gotoolWriter struct{ written []byte }

func (w *gotoolWriter) Write(p []byte) (int, error) {
	w.written = append(w.written, p...)
	return len(p), nil
}
""",
}


class DriverFile:
    """The Go file that holds the generated drivers of a package, each once.

    All builds add to it. So they give equal drivers one name, and can share the build that has the drivers' twins.
    """

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}  #: By their names.
        self._names: dict[str, str] = {}  # By their text without a name.
        self._imports: dict[str, str] = {}

    def source(self, package: str, names: Iterable[str]) -> list[SourceFile]:
        """The file with some of the drivers, unless those are none."""
        code = "\n".join(self.texts[name] for name in names)
        imports = [f'import {name} "{path}"' for path, name in self._imports.items() if f"{name}." in code]
        helpers = [text for name, text in _HELPERS.items() if name in code]
        return [SourceFile("<drivers>", "\n".join([f"package {package}", *imports, *helpers, code]))] if code else []

    def add(self, text_for: Callable[[str], str]) -> str:
        """The name of a driver. `text_for` gives its text with any name."""
        key = text_for("")
        if key not in self._names:
            name = self._names[key] = f"gotoolDriver{len(self._names)}"
            self.texts[name] = text_for(name)
        return self._names[key]

    def import_name(self, package: Package) -> str:
        return self._imports.setdefault(package.path, f"{package.name}_{len(self._imports)}")
