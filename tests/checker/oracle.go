// Prints go/types' diagnostics for each "file=version" argument, as "file:line:column: message".
package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"strings"
)

func main() {
	fset := token.NewFileSet()
	imports := importer.ForCompiler(fset, "source", nil)
	for _, arg := range os.Args[1:] {
		path, version, _ := strings.Cut(arg, "=")
		file, err := parser.ParseFile(fset, path, nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		fmt.Println(path)
		config := types.Config{GoVersion: version, Importer: imports, Sizes: types.SizesFor("gc", "arm64")}
		config.Error = func(err error) {
			if !strings.HasPrefix(err.(types.Error).Msg, "\t") {
				first, _, _ := strings.Cut(err.Error(), "\n")
				fmt.Println(first)
			}
		}
		config.Check("p", fset, []*ast.File{file}, nil)
	}
}
