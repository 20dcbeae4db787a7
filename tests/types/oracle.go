// Reads lines of "GOARCH TYPE", and prints the type, its size, its alignment and a struct's offsets.
package main

import (
	"bufio"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"strings"
)

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		arch, text, _ := strings.Cut(lines.Text(), " ")
		result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, text)
		if err != nil {
			panic(err)
		}
		sizes := types.SizesFor("gc", arch)
		fmt.Print(result.Type, " ", sizes.Sizeof(result.Type), sizes.Alignof(result.Type))
		if record, ok := result.Type.(*types.Struct); ok {
			var fields []*types.Var
			for field := range record.Fields() {
				fields = append(fields, field)
			}
			for _, offset := range sizes.Offsetsof(fields) {
				fmt.Print(" ", offset)
			}
		}
		fmt.Println()
	}
}
