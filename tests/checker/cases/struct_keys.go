package p

type Point struct{ X, Y int }
type Frame struct {
	Point
	Width int
}
type Style struct{ Color, Width int }
type Theme struct{ Dark bool }
type Window struct {
	Frame
	Style
	*Theme
}

func (Point) Norm() int

var (
	_ = Window{X: 1, Y: 2, Color: 3}
	_ = Window{Point: Point{}, Style: Style{}}
	_ = Window{Width: 1} //! 13: unknown field Width in struct literal of type Window
	_ = Window{Dark: true} //! 13: invalid implicit pointer indirection to reach Dark
	_ = Window{Norm: 1} //! 13: Norm is not a field
	_ = Window{color: 1} //! 13: unknown field color in struct literal of type Window, but does have Color
	_ = Window{X: "left"} //! 16: cannot use "left" (untyped string constant) as int value in struct literal
	_ = Window{X: 1, X: 2} //! 19: duplicate field name X in struct literal
	_ = Window{X: 1, Frame: Frame{}} //! 19: cannot specify embedded field Frame and enclosed promoted field X
	_ = Window{Frame: Frame{}, Y: 1} //! 29: cannot specify promoted field Y and enclosing embedded field Frame
	_ = Window.X //! 6: operand for field selector X must be value of type Window
)
