// What is still checked, and what is not, once a statement has an error.
package p

type number interface{ ~int | ~float64 }

var huge = 1 << 64 //! 12: cannot use 1 << 64 (untyped int constant 18446744073709551616) as int value in variable declaration (overflows)
var _ string = huge //! 16: cannot use huge (variable of type int) as string value in variable declaration

func conversions(n int) {
	var _ string = number(n) //! 17: cannot use interface number in conversion (contains specific type constraints or is comparable) //! 17: cannot use number(n) (variable of type int) as string value in variable declaration
	_ = int8(n...) + 1 //! 11: invalid use of ... in conversion to int8
}

func constantToParameter[T ~uint64]() {
	_ = T(1 << 62)
	_ = T(1 << 63) //! 8: 1 << 63 (untyped int constant 9223372036854775808) overflows int
	var _ T = 1 << 63
}

func assignments() {
	lost := missing //! 10: undefined: missing
	lost = 1, 2
	_ = lost
}

func unknownResult() int { return 1, missing } //! 38: undefined: missing
func typeAsResult() int  { return 1, int } //! 38: int (type) is not an expression //! 38: too many return values

func same[T any](x T) T { return x }

var _ func(int) = same //! 19: inferred type func(x int) int for func(x T) T does not match type func(int) of _
