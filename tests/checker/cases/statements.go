package p

type flag bool

func simple(n int, out chan<- int, in <-chan int) {
	unused := 1 //! 2: declared and not used: unused
	var assigned int //! 6: declared and not used: assigned
	assigned = 2
	captured := 3
	func() { _ = captured }()
	n + 1 //! 2: n + 1 (value of type int) is not used
	<-in
	<-out //! 4: invalid operation: cannot receive from send-only channel chan<- int out (variable of type chan<- int)
	in <- 1 //! 5: invalid operation: cannot send to receive-only channel <-chan int in (variable of type <-chan int)
	out <- "s" //! 9: cannot use "s" (untyped string constant) as int value in send
	if n { //! 5: non-boolean condition in if statement
	}
	for n { //! 6: non-boolean condition in for statement
	}
	for ; ; i := 1 { //! 10: cannot declare in post statement
	}
}

func switches(n int, a any, e error, list []int, in chan int) {
	switch n {
	case 1, 2 - 1: //! 10: duplicate case 2 - 1 (constant 1 of type int) in expression switch
		fallthrough
	case "s", nil, list: //! 7: cannot convert "s" (untyped string constant) to type int //! 12: cannot convert nil to type int //! 17: invalid case list in switch on n (mismatched types []int and int)
	default:
	default: //! 2: multiple defaults (first at statements.go:29:2)
		fallthrough //! 3: cannot fallthrough final case in switch
	}
	switch a {
	case 1, 1.0, "a", "a": //! 20: duplicate case "a" (constant of type string) in expression switch
	}
	switch v := a.(type) { //! 9: v declared and not used
	case int, nil, int: //! 17: duplicate case int in type switch
		fallthrough //! 3: cannot fallthrough in type switch
	}
	switch v := e.(type) {
	case string: //! 7: impossible type switch case: string
	case nil:
		_ = v.Error()
	}
	switch n.(type) { //! 9: n (variable of type int) is not an interface
	}
	select {
	case v, ok := <-in:
		_, _ = v, ok
	case n: //! 7: select case must be send or receive (possibly with assignment)
	}
}

func ranges(n uint8, f float64, s string, in chan int, out chan<- int, pairs func(func(int, string) bool)) {
	for i := range n {
		var _ uint8 = i
	}
	for i, v := range pairs {
		_, s = i, v
	}
	for i, j := range 10 { //! 9: range over 10 (untyped int constant) permits only one iteration variable
		_ = i
	}
	for n = range 300 { //! 16: cannot use 300 (untyped int constant) as uint8 value in range clause (overflows)
	}
	for f = range 10 { //! 6: cannot use iteration variable of type float64
	}
	for _, s = range s { //! 9: cannot use s (value of type rune) as string value in assignment
	}
	for _, _ = range in { //! 9: range over in (variable of type chan int) permits only one iteration variable
	}
	for range out { //! 12: cannot range over out (variable of type chan<- int): receive from send-only channel chan<- int
	}
	for range f { //! 12: cannot range over f (variable of type float64)
	}
	for range func() {} { //! 12: cannot range over (func() literal) (value of type func()): func must be func(yield func(...) bool): wrong argument count
	}
	for range func(func() flag) {} { //! 12: cannot range over (func(func() flag) literal) (value of type func(func() flag)): func must be func(yield func(...) bool): yield func returns user-defined boolean, not bool
	}
}

func jumps() {
	break //! 2: break not in for, switch, or select statement
	continue //! 2: continue not in for statement
	goto nowhere //! 7: label nowhere not declared
	goto inside //! 7: goto inside jumps into block
	goto past //! 7: goto past jumps over variable declaration at line 88
	n := 1
past:
	for {
	inside:
		switch {
		case n > 0:
			continue past
		default:
			continue inside //! 13: invalid continue label inside
		}
	}
past: //! 1: label past already declared
idle: //! 1: label idle declared and not used
	for {
	}
}

func ends(n int) int {
	switch {
	case n > 0:
		panic(n)
	case n < 0:
		fallthrough
	default:
		for {
			select {
			default:
				break
			}
		}
	}
}

func breaksOut() int {
outer:
	for {
		switch {
		default:
			break outer
		}
	}
} //! 1: missing return

func noElse(ok bool) int {
	if ok {
		return 1
	}
} //! 1: missing return

func falsePanic(panic func(int)) int {
	panic(1)
} //! 1: missing return
