package p

type Stack[E any] struct{ items []E }

func (s Stack[E]) Fold[R any](start R, step func(R, E) R) R { return start }
func (s Stack[E]) Push[Batch ~[]E](Batch)                   {}
func (s Stack[E]) Bodiless[P any]() //! 19: generic function is missing function body
func (s Stack[E]) Twice[E any]() {} //! 25: E redeclared in this block

type Namer interface{ Name() string }
type Anonymous struct{}

func (Anonymous) Name[Unused any]() string { return "" }

func _(s Stack[byte], n Namer) {
	var _ string = s.Fold("", func(string, byte) string { return "" })
	var _ int = s.Fold(0.5, nil) //! 14: cannot use s.Fold(0.5, nil) (value of type float64) as int value in variable declaration
	var _ func(Stack[byte], int, func(int, byte) int) int = Stack[byte].Fold
	var _ func([]byte) = s.Push
	s.Push([]rune{}) //! 2: in call to s.Push, Batch (type []rune) does not satisfy ~[]byte
	s.Push[[]int](nil) //! 9: []int does not satisfy ~[]byte ([]int missing in ~[]byte)
	_ = s.Fold //! 6: cannot use generic function s.Fold without instantiation
	n = Anonymous{} //! 6: cannot use Anonymous{} (value of struct type Anonymous) as Namer value in assignment: Anonymous does not implement Namer (wrong type for method Name)
	_ = n.(Anonymous) //! 6: impossible type assertion: n.(Anonymous)
}
