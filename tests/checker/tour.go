// A valid package with each kind of entry that the side tables can have.
package p

import (
	. "errors"
	"iter"
	str "strings"
	_ "sync"
	"unsafe"
)

const (
	KB = 1 << (10 * (iota + 1))
	MB
	third   = 1.0 / 3
	ratio   = float32(third)
	wave    = complex(1, 2) * 2i
	flat    = imag(3) + real('a')
	letters = len("abc" + "def")
	offset  = unsafe.Offsetof(Window{}.Y)
)

var (
	total, spare = split(limit)
	limit        = len(table) + Point{}.Norm()
	table        = [...]string{2: "two", "three"}
	failure      = New("failed")
	_            = str.ToUpper(table[2])
)

func init() { spare++ }

func split(n int) (half, rest int) { return n / 2, n % 2 }

type Number interface {
	~int | ~int64 | float64
}

type Source[T any] interface {
	Next(...T) (T, bool)
}

type (
	Point  struct{ X, Y int }
	Label  struct{ text string }
	Window struct {
		Point
		*Label `role:"title"`
	}
	Pair[K comparable, V any] struct {
		Key   K
		Value V
	}
	Named[V any] = Pair[string, V]
)

func (p Point) Norm() int     { return p.X*p.X + p.Y*p.Y + len(failure.Error()) }
func (*Label) Rename(string)  {}
func (p Pair[K, _]) First() K { return p.Key }

func (p Pair[K, V]) Map[W any](f func(V) W) Pair[K, W] { return Pair[K, W]{p.Key, f(p.Value)} }

func Sum[N Number, S ~[]N](values S) (sum N) {
	for _, value := range values {
		sum += value * 2
	}
	return
}

func Drain[T any](source Source[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		for value, ok := source.Next(); ok && yield(value); value, ok = source.Next() {
		}
	}
}

func expressions(w *Window, n uint, m map[string][]*Point) {
	var wide int64 = 1<<n + (3 * 4)
	w.X, w.text = int(wide), "abc"[1:]
	w.Rename(str.Repeat("-", min(w.Y, 2, KB)))
	_, _ = (*Window).Norm, w.Point.Norm
	m["a"] = append(m["b"], &Point{X: 1}, nil)
	_ = []*Point{{1, 2}, 5: {Y: Sum([]int{1})}}
	_ = Window{X: 1}
	_ = Named[int]{}.Map(func(int) bool { return n > 1 }).First()
	var _ func([]int) int = Sum
	_ = append([]byte(nil), "text"...)
	_ = new(1.5)
}

func statements(x any, c chan int) error {
	type local struct{ int }
outer:
	for i := range 3 {
		switch v := x.(type) {
		case nil, string:
			continue outer
		case local:
			c <- v.int + i
		}
		select {
		case n, ok := <-c:
			if n--; !ok {
				break outer
			} else if n > 0 {
				goto done
			}
		default:
		}
	}
	switch err, ok := x.(error); {
	case ok:
		defer close(c)
		return err
	}
done:
	return nil
}
