package p

import "unsafe"

type header struct {
	kind byte
	size int64
	*link
}
type link struct{ next *link }

func containers(list []int, text []byte, m map[string]int, in <-chan int, s string) {
	text = append(text, s...)
	list = append(list, 1, 2.0)
	copy(text, s)
	_ = append(nil, 1) //! 13: invalid append: argument must be a slice; have untyped nil
	_ = append(list, s) //! 19: cannot use s (variable of type string) as int value in argument to append
	_ = append(list, s...) //! 19: cannot use s (variable of type string) as []int value in argument to append
	append(list, 1) //! 2: append(list, 1) (value of type []int) is not used
	copy(list, text) //! 7: invalid copy: arguments list (variable of type []int) and text (variable of type []byte) have different element types int and byte
	copy(list, 1) //! 13: invalid copy: argument must be a slice; have 1 (untyped int constant)
	_ = len(1) //! 10: invalid argument: 1 (untyped int constant) for built-in len
	_ = len(list, m) //! 17: invalid operation: too many arguments for len(list, m) (expected 1, found 2)
	_ = len(list...) //! 14: invalid operation: invalid use of ... with built-in len
	_ = cap(m) //! 10: invalid argument: m (variable of type map[string]int) for built-in cap
	delete(m, 1) //! 12: cannot use 1 (untyped int constant) as string value in argument to delete
	delete(list, 1) //! 9: invalid argument: list (variable of type []int) is not a map
	clear(s) //! 8: invalid argument: cannot clear s (variable of type string): argument must be (or constrained by) map or slice
	close(in) //! 8: invalid operation: cannot close receive-only channel in (variable of type <-chan int)
	close(m) //! 8: invalid operation: cannot close non-channel m (variable of type map[string]int)
	_ = make([]int) //! 6: invalid operation: make([]int) expects 2 or 3 arguments; found 1
	_ = make([]int, 2, 1) //! 18: invalid argument: length and capacity swapped
	_ = make([]int, -1) //! 18: invalid argument: index -1 (constant of type int) must not be negative
	_ = make(int) //! 11: invalid argument: cannot make int: type must be slice, map, or channel
	var _ *int = new(len(s))
	_ = new(nil) //! 10: use of untyped nil in argument to new
	println(nil) //! 10: use of untyped nil in argument to built-in println
	_ = panic(1) //! 6: panic(1) (no value) used as value
	defer recover()
	defer len(s) //! 8: defer discards result of len(s) (value of type int)
	go int(1) //! 5: go requires function call, not conversion int(1) (constant 1 of type int)
}

func numbers(n int, f float64, g float32, s string) {
	var _ complex64 = complex(g, 1)
	_ = complex(f, g) //! 14: invalid operation: complex(f, g) (mismatched types float64 and float32)
	_ = complex(n, n) //! 14: invalid argument: arguments have type int, expected floating-point
	_ = real(f) //! 11: invalid argument: argument has type float64, expected complex type
	_, _ = min(s, "a"), max(f, 1, 2.5)
	_ = min(n, f) //! 13: invalid argument: mismatched types int (previous argument) and float64 (type of f)
	_ = max(n, 1.5) //! 13: 1.5 (untyped float constant) truncated to int
	_ = min(true, false) //! 10: invalid argument: true (untyped bool constant) cannot be ordered
}

func layout(h header, p unsafe.Pointer, huge [1 << 40][1 << 40]int) {
	var _ [unsafe.Offsetof(h.size)]int = [8]int{}
	var _ string = unsafe.String(unsafe.SliceData(unsafe.Slice(unsafe.StringData("a"), 1)), 1)
	_ = unsafe.Add(p, -1)
	_ = unsafe.Add(&h, 1) //! 17: cannot use &h (value of type *header) as unsafe.Pointer value in argument to unsafe.Add
	_ = unsafe.Offsetof(h) //! 22: invalid argument: h is not a selector expression
	_ = unsafe.Offsetof(h.next) //! 22: invalid argument: field next is embedded via a pointer in header
	_ = unsafe.Offsetof(h.nothing) //! 22: invalid argument: header has no single field nothing
	_ = unsafe.Sizeof(huge) //! 20: huge (variable of type [1099511627776][1099511627776]int) is too large
	_ = unsafe.Slice(p, 1) //! 19: invalid argument: p (variable of type unsafe.Pointer) is not a pointer
	_ = unsafe.Slice(&h, -1) //! 23: invalid argument: length -1 (constant of type int) must not be negative
}
