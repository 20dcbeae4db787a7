// Prints go/types' diagnostics for each "file=version" argument, as "file:line:column: message [code]".
package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"strings"
)

// code names an error's kind, which go/types keeps in a field that only reflection can read.
func code(err types.Error) any {
	field := reflect.ValueOf(err).FieldByName("go116code")
	copied := reflect.New(field.Type()).Elem()
	copied.SetInt(field.Int())
	return copied.Interface()
}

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
			if found := err.(types.Error); !strings.HasPrefix(found.Msg, "\t") {
				first, _, _ := strings.Cut(err.Error(), "\n")
				fmt.Printf("%s [%s]\n", first, code(found))
			}
		}
		config.Check("p", fset, []*ast.File{file}, nil)
	}
}
