// Reads import paths, and prints each type of those packages with each of their interfaces that it implements.
package main

import (
	"bufio"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"log"
	"os"
)

func main() {
	from := importer.ForCompiler(token.NewFileSet(), "source", nil)
	var concrete, interfaces []types.Type
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		pkg, err := from.Import(lines.Text())
		if err != nil {
			log.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			named, ok := object.Type().(*types.Named)
			if !ok || named.Obj() != object || named.TypeParams() != nil {
				continue
			}
			if types.IsInterface(named) {
				interfaces = append(interfaces, named)
			} else {
				concrete = append(concrete, named)
			}
		}
	}
	for _, each := range concrete {
		for _, other := range interfaces {
			if types.Implements(types.NewPointer(each), other.Underlying().(*types.Interface)) {
				fmt.Println(each, other)
			}
		}
	}
}
