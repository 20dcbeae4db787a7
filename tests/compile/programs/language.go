// Prints the outcome of the corners of the language that random programs do not reach.
package main

import "unsafe"

var order string

func note(name string, value int) int { order += name; return value }

var (
	first  = note("a", second+late)
	second = note("b", 2)
	late   int
	_      = note("c", 0)
)

func init() { order += "i" }

type Number interface{ ~int8 | ~float32 }

type List[T any] struct {
	head T
	rest *List[T]
}

func (l *List[T]) All(yield func(int, T) bool) {
	for n := 0; l != nil && yield(n, l.head); l, n = l.rest, n+1 {
	}
}

func (l List[T]) Map[U any](f func(T) U) U { return f(l.head) }

func half[T Number](x T) T { return x / T(2+0i) }

func local[T any]() any {
	type box struct{ value T }
	return box{}
}

type named interface{ name() string }
type inner struct{ id string }
type outer struct {
	*inner
	named
}

func (i inner) name() string { return i.id }

func search(l *List[string], wanted string) (at int) {
	defer func() { at *= 10 }()
rows:
	for row := range 3 {
		for n, text := range l.All {
			defer func() { at++ }()
			switch {
			case row == 0:
				continue rows
			case text == wanted:
				return n + row
			}
		}
	}
	return -1
}

func kind(value any) string {
	switch v := value.(type) {
	case nil:
		return "nil"
	case int8, float32:
		return "small"
	case named:
		return v.name()
	case [2]string:
		return v[1]
	}
	return "other"
}

var kept []*[4]int

// Memory that a function allocates is freed when it returns, unless it is stored.
func scratch(n int) int {
	own, shared := &[4]int{n}, &[4]int{n, n}
	if n%2 == 0 {
		kept = append(kept, shared)
	}
	return own[0]
}

func main() {
	println(order, first)
	list := &List[string]{"x", &List[string]{"y", nil}}
	println(search(list, "y"), search(list, "z"), list.Map(func(s string) int { return len(s) }), half(int8(-7)), half[float32](1))
	println(local[int]() == local[int](), local[int]() == local[uint](), unsafe.Sizeof(half[int8]))
	o := outer{&inner{"in"}, inner{"embedded"}}
	bound, expression := o.inner.name, named.name
	o.id = "changed"
	println(bound(), expression(o.inner), o.named.name(), kind(nil), kind(int8(1)), kind(o.inner), kind([2]string{"a", "b"}), kind(1))
	var closures []func() int
	for i := 0; i < 3; i++ {
		closures = append(closures, func() int { i += 10; return i })
	}
	println(closures[0](), closures[0](), closures[2]())
	for n := range 5 {
		scratch(n)
	}
	println(kept[0][1], kept[1][1], kept[2][1])
	for i, r := range "a\xffé\xed\xa0\x80😀\xc0\x80" {
		print(i, ":", r, " ")
	}
	least, big := int64(-1<<63), uint64(1<<63+1025)
	println(string([]rune{-1, 0x800}), least/-1, least%-1, float64(big), float32(big), uint64(float64(big)), 1e-5, complex64(complex(1, -2))*2i)
	n := 0
again:
	if n++; n < 3 {
		goto again
	}
	huge := [100000]int{99999: n}
	other := huge
	other[0] = 1
	println(huge == other, other[99999], *new(n + 1), [2]int(other[:])[0])
}
