package p

type stringer interface{ String() string }
type byPointer struct{}
type wrongResult struct{}
type ints []int
type otherInts []int

func (*byPointer) String() string { return "" }
func (wrongResult) String() int   { return 0 }

func none()
func pair() (int, string)

func assignability(a any, s stringer, i ints, o otherInts, c chan int, in <-chan int) {
	s = &byPointer{}
	s = byPointer{} //! 6: cannot use byPointer{} (value of struct type byPointer) as stringer value in assignment: byPointer does not implement stringer (method String has pointer receiver)
	s = wrongResult{} //! 6: cannot use wrongResult{} (value of struct type wrongResult) as stringer value in assignment: wrongResult does not implement stringer (wrong type for method String)
	s = 1 //! 6: cannot use 1 (constant of type int) as stringer value in assignment: int does not implement stringer (missing method String)
	s = a //! 6: cannot use a (variable of interface type any) as stringer value in assignment: interface{} does not implement stringer (missing method String)
	s = &s //! 6: cannot use &s (value of type *stringer) as stringer value in assignment: *stringer does not implement stringer (type *stringer is pointer to interface, not interface)
	i = []int{}
	i = o //! 6: cannot use o (variable of slice type otherInts) as ints value in assignment
	in = c
	c = in //! 6: cannot use in (variable of type <-chan int) as chan int value in assignment
	var _ int = nil //! 14: cannot use nil as int value in variable declaration
	_ = nil //! 6: use of untyped nil in assignment to _ identifier
}

func conversions(n int, s string, i ints, p *struct{ x int `tag` }) {
	_, _, _ = otherInts(i), [2]int(i), (*[2]int)(i)
	_, _, _ = []byte(s), string([]rune(s)), (*struct{ x int })(p)
	_ = int(s) //! 10: cannot convert s (variable of type string) to type int
	_ = int8(300) //! 11: constant 300 overflows int8
	_ = int8(1.5) //! 11: cannot convert 1.5 (untyped float constant) to type int8
	_ = string(1.5) //! 13: cannot convert 1.5 (untyped float constant) to type string
	_ = int(nil) //! 10: cannot convert nil to type int
	_ = stringer(n) //! 15: cannot convert n (variable of type int) to type stringer: int does not implement stringer (missing method String)
	_ = int() //! 10: missing argument in conversion to int
	_ = int(1, 2) //! 13: too many arguments in conversion to int
}

func counts(n int, s string, m map[string]int) {
	n, s = pair()
	s, n = pair() //! 9: cannot use 1st function result (value of type int) as string value in multiple assignment //! 9: cannot use 2nd function result (value of type string) as int value in multiple assignment
	n, s = 1 //! 9: assignment mismatch: 2 variables but 1 value
	n = 1, 2 //! 6: assignment mismatch: 1 variable but 2 values
	n = pair() //! 6: assignment mismatch: 1 variable but pair returns 2 values
	n = none() //! 6: none() (no value) used as value
	n, s = m[s] //! 9: cannot use ok value of (comma, ok) expression (untyped bool value) as string value in multiple assignment
	n, _ = m[s]
	n, s, _ = m[s] //! 12: assignment mismatch: 3 variables but 1 value
}

func targets(s string, m map[int]struct{ x int }) {
	s[0] = 'a' //! 2: cannot assign to s[0] (neither addressable nor a map index expression)
	m[0].x = 1 //! 2: cannot assign to struct field m[0].x in map
	m[0].x++ //! 2: cannot assign to struct field m[0].x in map
	none = nil //! 2: cannot assign to none (neither addressable nor a map index expression)
	1 = 2 //! 2: cannot assign to 1 (neither addressable nor a map index expression)
}

func shortDeclarations(n int) {
	n := 1 //! 4: no new variables on left side of :=
	a, a := 1, 2 //! 5: a repeated on left side of :=
	b, n := 1, "s" //! 13: cannot use "s" (untyped string constant) as int value in multiple assignment
	c := nil //! 7: use of untyped nil in assignment
	pair.x := 1 //! 7: pair.x undefined (type func() (int, string) has no field or method x) //! 2: non-name pair.x on left side of :=
	_, _, _ = a, b, c
}

func tooMany() int          { return 1, 2 } //! 41: too many return values
func tooFew() (int, string) { return 1 } //! 38: not enough return values
func bare() int             { return } //! 31: not enough return values
func swapped() (s string, n int) { return pair() } //! 43: cannot use 1st function result (value of type int) as string value in return statement //! 43: cannot use 2nd function result (value of type string) as int value in return statement
func unwanted()             { return 1 } //! 38: too many return values
func shadowed() (n int) {
	if n := 1; n > 0 {
		return //! 3: result parameter n not in scope at return
	}
	return
}
