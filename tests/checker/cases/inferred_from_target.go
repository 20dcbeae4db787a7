package p

func pair[K, V any](K, V) {}
func same[T any](x T) T   { return x }

type Handler func(int, string)

func _[H ~func(int, string)](queue chan Handler, h H) H {
	_ = struct{ h Handler }{pair}
	_ = []Handler{pair, same} //! 22: type func(int, string) of array or slice literal does not match func(x T) T (cannot infer T)
	_ = map[string]Handler{"a": pair}
	_ = []Handler{pair[int]} //! 16: cannot infer V (declared at inferred_from_target.go:3:14)
	_ = []any{pair} //! 12: cannot use generic function pair without instantiation
	_ = Handler(pair[int])
	_ = H(pair)
	queue <- pair
	queue <- same //! 11: type func(int, string) of send does not match func(x T) T (cannot infer T)
	h = pair //! 6: cannot use generic function pair without instantiation
	return pair
}

func divide() (int, error)
func words(yield func(...string) bool)

func _(m map[int]int, s string) {
	s, _ = divide() //! 9: cannot use 1st function result (value of type int) as string value in multiple assignment
	_, s = m[0] //! 9: cannot use ok value of (comma, ok) expression (untyped bool value) as string value in multiple assignment
	for range words { //! 12: cannot range over words (value of type func(yield func(...string) bool)): yield func of type func(...string) bool cannot be variadic
	}
}
