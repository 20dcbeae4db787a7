package p

import (
	"bytes"
	"strings"
)

type inner struct{ depth, shared int }
type other struct{ shared int }
type point struct {
	x, y int
	inner
	*other
}

func (p *point) move()    {}
func (p point) Norm() int { return 0 }

func selectors(p point, e *error, b bytes.Buffer) {
	_, _, _ = p.depth, point.Norm, (*point).move
	p.move()
	point{}.move() //! 10: cannot call pointer method move on point
	_ = point.move //! 12: invalid method expression point.move (needs pointer receiver (*point).move)
	_ = point.x //! 6: operand for field selector x must be value of type point
	_ = p.shared //! 8: ambiguous selector p.shared
	_ = p.z //! 8: p.z undefined (type point has no field or method z)
	_ = p.norm //! 8: p.norm undefined (type point has no field or method norm, but does have method Norm)
	_ = e.Error //! 8: e.Error undefined (type *error is pointer to interface, not interface)
	_ = b.buf //! 8: b.buf undefined (cannot refer to unexported field buf)
	_ = strings.toUpper //! 14: undefined: strings.toUpper (but have ToUpper)
	_ = strings.Nothing //! 14: undefined: strings.Nothing
	_ = strings //! 6: use of package strings not in selector
}

func literals(n int) {
	_ = []*point{{x: 1}, nil, 5: {}}
	_ = map[inner][]int{{1, 2}: {3}}
	_ = point{1, 2} //! 16: too few values in struct literal of type point
	_ = inner{1, 2, 3} //! 18: too many values in struct literal of type inner
	_ = point{x: 1, 2} //! 18: mixture of field:value and value elements in struct literal
	_ = point{x: 1, x: 2} //! 18: duplicate field name x in struct literal
	_ = point{depth: 1}
	_ = point{X: 1} //! 12: unknown field X in struct literal of type point, but does have x
	_ = bytes.Buffer{buf: nil} //! 19: cannot refer to unexported field buf in struct literal of type bytes.Buffer
	_ = [2]int{1, 2, 3} //! 19: index 2 is out of bounds (>= 2)
	_ = []int{0: 1, 0: 2} //! 18: duplicate index 0 in array or slice literal
	_ = []int{n: 1} //! 12: index n must be integer constant
	_ = []int{{}} //! 12: invalid composite literal element type int
	_ = map[string]int{"a": 1, "a": 2} //! 29: duplicate key "a" in map literal
	_ = map[any]int{1: 1, 1.0: 2}
	_ = map[string]int{1} //! 21: missing key in map literal
	_ = int{} //! 6: invalid composite literal type int
	var _ [6]int = [...]int{5: 1}
}

func indexes(a [3]int, p *[3]int, s string, m map[string]int, n int) {
	_, _, _ = a[2], p[1:], s[n:]
	_ = a[3] //! 8: invalid argument: index 3 out of bounds [0:3]
	_ = a[-1] //! 8: invalid argument: index -1 (constant of type int) must not be negative
	_ = a[s] //! 8: invalid argument: index s (variable of type string) must be integer
	_ = a[1.5] //! 8: 1.5 (untyped float constant) truncated to int
	_ = "ab"[2] //! 11: invalid argument: index 2 out of bounds [0:2]
	_ = m[1] //! 8: cannot use 1 (untyped int constant) as string value in map index
	_ = n[0] //! 6: cannot index n (variable of type int)
	_ = a[2:1] //! 10: invalid slice indices: 1 < 2
	_ = s[1:2:3] //! 12: invalid operation: 3-index slice of string
	_ = m[1:] //! 6: cannot slice m (variable of type map[string]int)
	_ = [3]int{}[:] //! 6: cannot slice unaddressable value [3]int{} (value of type [3]int)
}

func two() (int, string)
func takes(int, string)
func sum(string, ...int)

func calls(n int, list []int, e error) {
	takes(two())
	sum("", list...)
	sum("", 1, 2.0)
	takes(1) //! 9: not enough arguments in call to takes
	takes(1, "", nil) //! 15: too many arguments in call to takes
	takes("", 1) //! 8: cannot use "" (untyped string constant) as int value in argument to takes //! 12: cannot use 1 (untyped int constant) as string value in argument to takes
	takes(two(), 1) //! 8: multiple-value two() (value of type (int, string)) in single-value context //! 15: cannot use 1 (untyped int constant) as string value in argument to takes
	takes(n, list...) //! 15: cannot use ... in call to non-variadic takes
	sum() //! 6: not enough arguments in call to sum
	sum("", 1, list...) //! 13: too many arguments in call to sum
	n() //! 2: invalid operation: cannot call n (variable of type int): int is not a function
	_ = n.(int) //! 6: invalid operation: n (variable of type int) is not an interface
	_ = e.(int) //! 6: impossible type assertion: e.(int)
	_ = e.(interface{ Timeout() bool })
	_ = int //! 6: int (type) is not an expression
	_ = len //! 6: len (built-in) must be called
	_ = _ //! 6: cannot use _ as value or type
}
