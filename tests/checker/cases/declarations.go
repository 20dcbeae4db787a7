package p

import (
	"errors" //! 2: "errors" imported and not used
	"fmt" //! 2: "fmt" imported and not used
	. "io"
	"math/rand/v2" //! 2: "math/rand/v2" imported as rand and not used
	system "os" //! 2: "os" imported as system and not used
	_ "sort"
	. "strings" //! 2: "strings" imported and not used //! 2: Reader redeclared in this block
)

var errors = EOF //! 5: errors already declared through import of package errors ("errors")
var twice, twice int //! 12: twice redeclared in this block
var init int //! 5: cannot declare init - must be func

func init(int) {} //! 6: func init must have no arguments and no return values
func init()    { init() } //! 18: undefined: init

type list struct{ next *list }
type box struct{ inner [1]box } //! 6: invalid recursive type: box refers to itself
type hen struct{ egg } //! 6: invalid recursive type hen
type egg struct{ hen }
type loop knot //! 6: invalid recursive type loop
type knot = loop
type nest = []nest //! 6: invalid recursive type: nest refers to itself
type sized [len(sized{})]int //! 6: invalid recursive type: sized refers to itself
type measured [len(sample)]int //! 6: invalid recursive type measured

var sample measured

var first = second() //! 5: initialization cycle for first
var self = func() int { return self }() //! 5: initialization cycle: self refers to itself
var fine = func() *int { return nil }

func second() int { return first }

type reader interface {
	read()
	read() //! 2: duplicate method read
	_() //! 2: methods must have a unique non-blank name
}
type clash interface {
	reader
	interface{ read() int } //! 2: duplicate method read
}
type pointer *int
type record struct {
	a, a int //! 5: a redeclared
	size int
	pointer //! 2: embedded field type cannot be a pointer
	*reader //! 2: embedded field type cannot be a pointer to an interface
}
type recordAlias = *record

func (record) size()        {} //! 15: field and method with the same name size
func (recordAlias) reset()  {}
func (*record) reset()      {} //! 16: method record.reset already declared at declarations.go:57:20
func (pointer) get()        {} //! 7: invalid receiver type pointer (pointer or interface type)
func (int) get()            {} //! 7: cannot define new methods on non-local type int
func ([]int) get()          {} //! 7: invalid receiver type []int
func (r record) same(r int) {} //! 22: r redeclared in this block

var _ map[[]int]int //! 11: invalid map key type []int
var _ sample //! 7: sample (package-level variable) is not a type
var _ [...]int //! 8: invalid use of [...] array (outside a composite literal)
var _, _ = 1 //! 12: assignment mismatch: 2 variables but 1 value
var _ = 1, 2 //! 12: extra init expr 2
