package p

import (
	"cmp"
	"slices"
)

type number interface{ ~int | ~float64 }
type pair[K comparable, V any] struct {
	key   K
	value V
}
type set[K comparable] = map[K]struct{}
type meters int
type counter int

func (p pair[K, _]) first() K { return p.key }
func (c *counter) reset()     {}

func sum[N number](values ...N) (total N) {
	for _, v := range values {
		total += v * 2
	}
	return
}
func apply[S ~[]E, E, R any](s S, f func(E) R) []R { return nil }
func identity[T any](x T) T                        { return x }
func zero[T any]() (x T)                           { return }
func fresh[T any, P interface {
	*T
	reset()
}]() P {
	return new(T)
}

var _ meters = sum(1, meters(2))
var _ float64 = sum(1, 2.5)
var _ []string = apply([]string{}, identity)
var _ func(int) int = identity
var _ *counter = fresh[counter]()
var _ string = pair[string, set[int]]{}.first()
var _ = slices.MaxFunc([]int{}, cmp.Compare)

var _ = sum("a") //! 9: string does not satisfy number (string missing in ~int | ~float64)
var _ = sum(1, "a") //! 16: in call to sum, mismatched types untyped int and untyped string (cannot infer N)
var _ = sum(meters(1), int(2)) //! 24: cannot use int(2) (constant 2 of type int) as meters value in argument to sum
var _ = zero() //! 9: in call to zero, cannot infer T (declared at generics.go:28:11)
var _ = zero[int, int] //! 19: got 2 type arguments but want 1
var _ = identity //! 9: cannot use generic function identity without instantiation
var _ = apply(1, identity) //! 9: in call to apply, cannot infer E (declared at generics.go:26:20)
var _ = fresh[meters]() //! 9: *meters does not satisfy interface{reset(); *meters} (missing method reset)
var _ func(int) string = identity //! 26: inferred type func(x int) int for func(x T) T does not match type func(int) string of _
var _ pair //! 7: cannot use generic type pair[K comparable, V any] without instantiation
var _ pair[int] //! 7: not enough type arguments for type pair: have 1, want 2
var _ pair[[]int, int] //! 12: []int does not satisfy comparable
var _ meters[int] //! 7: invalid operation: meters[int] (meters is not a generic type)
var _ number //! 7: cannot use type number outside a type constraint: interface contains type constraints

type _ interface{ int | ~int } //! 25: overlapping terms ~int and int
type _ interface{ ~meters } //! 19: invalid use of ~ (underlying type of meters is int)
type _ interface{ int | error } //! 25: cannot use error in union (error contains methods)
type _[T any] T //! 15: cannot use a type parameter as RHS in type declaration
type _[T any] interface{ T } //! 26: term cannot be a type parameter
type _[T any] struct{ T } //! 23: embedded field type cannot be a (pointer to a) type parameter
type endless[T any] struct{ next endless[*T] } //! 34: invalid recursive type: endless[*T] refers to itself

func (pair[K]) short() {} //! 7: receiver declares 1 type parameter, but receiver base type declares 2
func bodiless[T any]() //! 6: generic function is missing function body

func operations[A any, N number, B []byte | string, C chan int | chan<- int](a A, n N, b B, c C) {
	_, _, _, _ = b[0], b[1:], len(b), append([]byte(b), b...)
	_, _ = float32(n), N(1)
	c <- 1
	_ = a == a //! 6: invalid operation: a == a (incomparable types in type set)
	_ = a < a //! 6: invalid operation: a < a (type parameter A cannot use operator <)
	_ = n % 2 //! 6: invalid operation: operator % not defined on n (variable of type N constrained by number)
	_ = a[0] //! 6: cannot index a (variable of type A constrained by any)
	_ = a.name //! 8: a.name undefined (type A has no field or method name)
	_ = a.(int) //! 6: invalid operation: cannot use type assertion on type parameter value a (variable of type A constrained by any)
	_ = <-c //! 8: invalid operation: cannot receive from c (variable of type C constrained by chan int | chan<- int): send-only channel chan<- int
	_ = N(1.5) //! 8: cannot convert 1.5 (untyped float value) to type N: cannot convert 1.5 (untyped float constant) to type int (in N)
	_ = string(n) //! 13: cannot convert n (variable of type N constrained by number) to type string: cannot convert float64 (in N) to type string
	_ = A{} //! 6: invalid composite literal type A (no common underlying type)
	_ = make(B, 1) //! 11: invalid argument: cannot make B: type must be slice, map, or channel
	b[0] = 1 //! 2: cannot assign to b[0] (neither addressable nor a map index expression)
	n = 1.5 //! 6: cannot use 1.5 (untyped float constant) as N value in assignment
	for range b { //! 12: cannot range over b (variable of type B constrained by []byte | string): []byte and string have different underlying types
	}
}
