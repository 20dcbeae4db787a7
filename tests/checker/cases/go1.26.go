package p

type Point struct{ X int }
type Frame struct{ Point }

func (Point) Scale[T any](T) {} //! 20: generic method requires go1.27 or later

var _ = Frame{X: 1} //! 15: use of promoted field Point.X in struct literal of type Frame requires go1.27 or later
