// Prints go/types' Info for each argument, which is a package's files joined by commas. A line is one entry, in the
// form that test_info_against_go.py gives to gotool's own.
package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

var (
	fset    = token.NewFileSet()
	imports = importer.ForCompiler(fset, "source", nil)
	current *types.Package
	files   []*ast.File
)

func at(pos token.Pos) string {
	p := fset.Position(pos)
	return fmt.Sprintf("%s:%d:%d", filepath.Base(p.Filename), p.Line, p.Column)
}

func span(node ast.Node) string {
	end := fset.Position(node.End())
	return fmt.Sprintf("%s-%d:%d", at(node.Pos()), end.Line, end.Column)
}

// describe adds the place of the declaration, if that is in the package at hand.
func describe(object types.Object) string {
	if object.Pkg() == current {
		return fmt.Sprintf("%s @%s", object, at(object.Pos()))
	}
	return object.String()
}

// rounded is a constant's value as its type holds it. go/types leaves a few arguments as they were written.
func rounded(x types.TypeAndValue) constant.Value {
	basic, _ := x.Type.Underlying().(*types.Basic)
	switch {
	case basic == nil || basic.Info()&types.IsUntyped != 0:
		return x.Value
	case basic.Info()&types.IsInteger != 0:
		return constant.ToInt(x.Value)
	case basic.Kind() == types.Float32:
		value, _ := constant.Float32Val(constant.ToFloat(x.Value))
		return constant.MakeFloat64(float64(value))
	case basic.Kind() == types.Float64:
		value, _ := constant.Float64Val(constant.ToFloat(x.Value))
		return constant.MakeFloat64(value)
	}
	return x.Value
}

func operand(x types.TypeAndValue) string {
	switch {
	case x.IsBuiltin():
		return "built-in"
	case x.IsVoid():
		return "no value"
	case x.IsType():
		return fmt.Sprint("type ", x.Type)
	case x.Value != nil:
		return fmt.Sprint("constant ", x.Type, " = ", rounded(x).ExactString())
	case x.HasOk():
		if pair, ok := x.Type.(*types.Tuple); ok {
			return fmt.Sprint("comma-ok ", pair.At(0).Type())
		}
		return fmt.Sprint("comma-ok ", x.Type)
	case x.Addressable():
		return fmt.Sprint("variable ", x.Type)
	}
	return fmt.Sprint("value ", x.Type)
}

func printNames(info *types.Info) {
	for name, object := range info.Defs {
		if object != nil {
			fmt.Println("defs", at(name.Pos()), describe(object))
		}
	}
	for name, object := range info.Uses {
		fmt.Println("uses", at(name.Pos()), describe(object))
	}
	for node, object := range info.Implicits {
		fmt.Println("implicits", at(node.Pos()), describe(object))
	}
	for node, scope := range info.Scopes {
		fmt.Println("scopes", span(node), scope.Names())
	}
}

func printExpressions(info *types.Info) {
	for _, file := range files { // info.Types also has nodes that go/types made up, such as the 1 of x++
		for node := range ast.Preorder(file) {
			if e, ok := node.(ast.Expr); ok && info.Types[e].Type != nil {
				fmt.Println("operands", span(e), operand(info.Types[e]))
			}
		}
	}
	for e, selection := range info.Selections {
		path := selection.Index()
		if selection.Kind() != types.FieldVal {
			path = path[:len(path)-1]
		}
		fmt.Println("selections", span(e), path, selection.Indirect(), describe(selection.Obj()))
	}
	for name, instance := range info.Instances {
		var args []types.Type
		for arg := range instance.TypeArgs.Types() {
			args = append(args, arg)
		}
		fmt.Println("instances", at(name.Pos()), args, instance.Type)
	}
	for index, line := range info.InitOrder {
		fmt.Println("init_order", index, at(line.Lhs[0].Pos()), len(line.Lhs), at(line.Rhs.Pos()))
	}
}

func check(paths []string) (*types.Info, error) {
	files = nil
	for _, path := range paths {
		file, err := parser.ParseFile(fset, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	info := &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Instances:  map[*ast.Ident]types.Instance{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Scopes:     map[ast.Node]*types.Scope{},
	}
	config := types.Config{Importer: imports, Sizes: types.SizesFor("gc", "arm64")}
	var err error
	current, err = config.Check("p", fset, files, info)
	return info, err
}

func main() {
	for _, arg := range os.Args[1:] {
		if info, err := check(strings.Split(arg, ",")); err == nil {
			fmt.Println("package", arg)
			printNames(info)
			printExpressions(info)
		}
	}
}
