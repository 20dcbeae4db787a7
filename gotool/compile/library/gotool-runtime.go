// Package runtime is what compiled code calls for the work that takes more than a few instructions.
package runtime

import "unsafe"

// state holds addresses as plain numbers, so that a store into it keeps no memory alive.
var state struct {
	// cursor points into a list with the end of each object on the heap. An object starts at the first multiple
	// of 16 from the end of the one before it.
	cursor uint
	limit  uint // the end of the heap, less the 16 bytes that allocate may clear past an object
	// lowest is the lowest address that a pointer was stored at since the last mark.
	lowest uint
	frame  uint // the innermost function that has a defer statement
	// first is where the list of ends starts. The other arena's list goes from otherFirst to otherLast.
	first, otherFirst, otherLast uint

	isGuarded uint // whether calls into assembly are
	// extents has, for each argument of a call into assembly, a pointer with the start and the size of what it is part of.
	extents [16][3]uint
}

// These are traps: see gotool.compile.ir.Service.
func outOfMemory(size uint)
func moveMany(to, from unsafe.Pointer, size uint)
func clearMany(to unsafe.Pointer, size uint)
func clearNew(object unsafe.Pointer, size uint)
func resolve(t *table, dynamicType uint) uint

// From this size on, a trap is quicker than a loop.
const many = 2048

// words is what a loop clears or copies at once.
type words struct{ a, b, c, d uint64 }

func allocate(size uint) unsafe.Pointer {
	if size == 0 {
		return unsafe.Pointer(&state)
	}
	ends := (*[2]uint)(unsafe.Pointer(uintptr(state.cursor)))
	start := (ends[0] + 15) &^ 15
	if size > state.limit-start {
		outOfMemory(size)
	}
	object := unsafe.Pointer(uintptr(start))
	if size >= many {
		clearNew(object, size) // This may panic, so the cursor moves only afterwards.
	} else {
		for at := uint(0); at < size; at += 32 {
			*(*words)(unsafe.Add(object, at)) = words{}
		}
	}
	ends[1] = start + size
	state.cursor += 8
	return object
}

func mark() (cursor, lowest uint) {
	cursor, lowest = state.cursor, state.lowest
	state.lowest = 1<<64 - 1
	return
}

// release frees all that was allocated since a mark, unless older memory may point to some of it.
func release(cursor, lowest uint) {
	if state.lowest >= *(*uint)(unsafe.Pointer(uintptr(cursor))) {
		state.cursor = cursor
	}
	state.lowest = min(state.lowest, lowest)
}

// noteObject says which object on the heap a pointer leads into, unless the caller has said which slice.
func noteObject(argument int, pointer uint) {
	note := &state.extents[argument]
	if note[0] == pointer {
		return
	}
	first, last := state.first, state.cursor
	if pointer < endAt(first) || pointer >= endAt(last) {
		first, last = state.otherFirst, state.otherLast
	}
	if pointer < endAt(first) || pointer >= endAt(last) {
		return
	}
	for last-first > 8 {
		if middle := (first + last) / 2 &^ 7; pointer < endAt(middle) {
			last = middle
		} else {
			first = middle
		}
	}
	if start := (endAt(first) + 15) &^ 15; start <= pointer {
		*note = [3]uint{pointer, start, endAt(last) - start}
	}
}

func endAt(cursor uint) uint { return *(*uint)(unsafe.Pointer(uintptr(cursor))) }

func zero(to unsafe.Pointer, size uint) {
	if size >= many {
		clearMany(to, size)
		return
	}
	at := uint(0)
	for ; at+32 <= size; at += 32 {
		*(*words)(unsafe.Add(to, at)) = words{}
	}
	for ; at+8 <= size; at += 8 {
		*(*uint64)(unsafe.Add(to, at)) = 0
	}
	for ; at < size; at++ {
		*(*byte)(unsafe.Add(to, at)) = 0
	}
}

func move(to, from unsafe.Pointer, size uint) {
	switch {
	case size >= many:
		moveMany(to, from, size)
	case uint(uintptr(to)-uintptr(from)) >= size:
		at := uint(0)
		for ; at+32 <= size; at += 32 {
			*(*words)(unsafe.Add(to, at)) = *(*words)(unsafe.Add(from, at))
		}
		for ; at+8 <= size; at += 8 {
			*(*uint64)(unsafe.Add(to, at)) = *(*uint64)(unsafe.Add(from, at))
		}
		for ; at < size; at++ {
			*(*byte)(unsafe.Add(to, at)) = *(*byte)(unsafe.Add(from, at))
		}
	default: // the destination starts inside the source
		for ; size >= 8; size -= 8 {
			*(*uint64)(unsafe.Add(to, size-8)) = *(*uint64)(unsafe.Add(from, size-8))
		}
		for ; size > 0; size-- {
			*(*byte)(unsafe.Add(to, size-1)) = *(*byte)(unsafe.Add(from, size-1))
		}
	}
}

// grow moves a slice's elements to an array that has room for the wanted number, and gives its capacity.
func grow(old unsafe.Pointer, length, capacity, wanted, size uint) (unsafe.Pointer, uint) {
	if int(wanted) < 0 {
		panic("growslice: len out of range")
	}
	if size == 0 {
		return allocate(0), wanted
	}
	capacity = max(wanted, 2*capacity, 8/size)
	array := allocate(capacity * size)
	move(array, old, length*size)
	return array, capacity
}

// Strings.

func clone(s string) string {
	bytes := allocate(uint(len(s)))
	move(bytes, unsafe.Pointer(unsafe.StringData(s)), uint(len(s)))
	return unsafe.String((*byte)(bytes), len(s))
}

func concatenate(a, b string) string {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	joined := make([]byte, len(a)+len(b))
	copy(joined[copy(joined, a):], b)
	return unsafe.String(&joined[0], len(joined))
}

func compareStrings(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int(a[i]) - int(b[i])
		}
	}
	return len(a) - len(b)
}

const replacement = 0xFFFD

func isRune(r int64) bool { return 0 <= r && r < 0xD800 || 0xDFFF < r && r <= 0x10FFFF }

func runeSize(r int64) int {
	switch {
	case r < 1<<7:
		return 1
	case r < 1<<11:
		return 2
	case r < 1<<16:
		return 3
	}
	return 4
}

// decodeRune gives the rune at an index, and the index after it.
func decodeRune(s string, at int) (rune, int) {
	first := int64(s[at])
	if first < 0x80 {
		return rune(first), at + 1
	}
	size := 0 // the number of ones that the first byte starts with
	for first<<size&0x80 != 0 {
		size++
	}
	if size < 2 || size > 4 || at+size > len(s) {
		return replacement, at + 1
	}
	r := first & (0x7F >> size)
	for i := at + 1; i < at+size; i++ {
		if s[i]&0xC0 != 0x80 {
			return replacement, at + 1
		}
		r = r<<6 | int64(s[i]&0x3F)
	}
	if !isRune(r) || runeSize(r) != size {
		return replacement, at + 1
	}
	return rune(r), at + size
}

func appendRune(text []byte, r int64) []byte {
	if !isRune(r) {
		r = replacement
	}
	size := runeSize(r)
	if size == 1 {
		return append(text, byte(r))
	}
	text = append(text, byte(int64(0xFF00)>>size|r>>(6*(size-1))))
	for shift := 6 * (size - 2); shift >= 0; shift -= 6 {
		text = append(text, byte(0x80|r>>shift&0x3F))
	}
	return text
}

func encodeRune(r int64) string {
	text := appendRune(nil, r)
	return unsafe.String(&text[0], len(text))
}

func encodeRunes(runes *rune, count int) string {
	var text []byte
	for _, r := range unsafe.Slice(runes, count) {
		text = appendRune(text, int64(r))
	}
	return unsafe.String(unsafe.SliceData(text), len(text))
}

func decodeRunes(s string) (*rune, int) {
	runes := make([]rune, 0, len(s))
	for _, r := range s {
		runes = append(runes, r)
	}
	return unsafe.SliceData(runes), len(runes)
}

// Interfaces.

// A table lists the answers to one question about dynamic types: see gotool.compile.definitions.Table.
type table struct{ first *answer }

type answer struct {
	dynamicType, value uint
	next               *answer
}

func lookup(t *table, dynamicType uint) uint {
	for each := t.first; each != nil; each = each.next {
		if each.dynamicType == dynamicType {
			return each.value
		}
	}
	return resolve(t, dynamicType)
}

func equalInterfaces(t *table, xType uint, x unsafe.Pointer, yType uint, y unsafe.Pointer) bool {
	if xType != yType || xType == 0 {
		return xType == yType
	}
	equal := lookup(t, xType)
	return (*(*func(x, y unsafe.Pointer) bool)(unsafe.Pointer(&equal)))(x, y)
}

// Deferred calls.

type frame struct {
	last  *deferred
	outer uint
}

type deferred struct {
	call    func()
	earlier *deferred
}

func beginDeferring() *frame {
	own := &frame{outer: state.frame}
	state.frame = uint(uintptr(unsafe.Pointer(own)))
	return own
}

func addDeferred(own *frame, call func()) {
	own.last = &deferred{call, own.last}
}

// runDeferred makes the calls of the innermost frame. If one of them panics, unwind makes the rest.
func runDeferred() {
	own := (*frame)(unsafe.Pointer(uintptr(state.frame)))
	for own.last != nil {
		call := own.last.call
		own.last = own.last.earlier
		call()
	}
	state.frame = own.outer
}

func unwind() {
	for state.frame != 0 {
		runDeferred()
	}
}

// describe gives the text that an error or a Stringer has for itself, when it is the value of a panic.
func describe(dynamicType, word uint) (text string, ok bool) {
	switch value := (*(*any)(unsafe.Pointer(&[2]uint{dynamicType, word}))).(type) {
	case interface{ GotoolFormat() string }:
		return value.GotoolFormat(), true
	case error:
		return value.Error(), true
	case interface{ String() string }:
		return value.String(), true
	}
	return "", false
}

// Floats.

func isNegative(x float64) bool { return x < 0 || 1/x < 0 }

func least64(a, b float64) float64 {
	if a != a || a < b || a == b && isNegative(a) {
		return a
	}
	return b
}

func least32(a, b float32) float32 { return float32(least64(float64(a), float64(b))) }

func multiplyComplex(a, b, c, d float64) (float64, float64) { return a*c - b*d, a*d + b*c }

func magnitude(x float64) float64 { return max(x, -x) }

func isFinite(x float64) bool { return x-x == 0 }

func isInfinite(x float64) bool { return x == x && !isFinite(x) }

// direction is 1 for an infinity and 0 for anything else, with the sign of x.
func direction(x float64) float64 {
	size := 0.0
	if isInfinite(x) {
		size = 1
	}
	if isNegative(x) {
		return -size
	}
	return size
}

// divideComplex is Smith's method, with the infinities and zeros that Annex G of C99 asks for in place of a NaN.
func divideComplex(a, b, c, d float64) (x, y float64) {
	if magnitude(c) >= magnitude(d) {
		ratio := d / c
		scale := c + ratio*d
		x, y = (a+b*ratio)/scale, (b-a*ratio)/scale
	} else {
		ratio := c / d
		scale := d + ratio*c
		x, y = (a*ratio+b)/scale, (b*ratio-a)/scale
	}
	var zero float64
	switch {
	case x == x || y == y:
	case c == 0 && d == 0 && (a == a || b == b):
		return 1 / c * a, 1 / c * b
	case (isInfinite(a) || isInfinite(b)) && isFinite(c) && isFinite(d):
		a, b = direction(a), direction(b)
		return 1 / zero * (a*c + b*d), 1 / zero * (b*c - a*d)
	case (isInfinite(c) || isInfinite(d)) && isFinite(a) && isFinite(b):
		c, d = direction(c), direction(d)
		return zero * (a*c + b*d), zero * (b*c - a*d)
	}
	return x, y
}
