package p

func ping[T any](x T) { pong(x); ping([]int{}) }
func pong[U any](x U) { ping(x) }

func grows[T any](x T) { grows([]T{x}) } //! 12: instantiation cycle:
