// Package subtle has the functions of crypto/subtle. They give the right results, but not in constant time.
package subtle

import "unsafe"

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func ConstantTimeByteEq(x, y uint8) int   { return oneIf(x == y) }
func ConstantTimeEq(x, y int32) int       { return oneIf(x == y) }
func ConstantTimeLessOrEq(x, y int) int   { return oneIf(x <= y) }
func ConstantTimeCompare(x, y []byte) int { return oneIf(string(x) == string(y)) }
func ConstantTimeSelect(v, x, y int) int  { return -v&x | (v-1)&y }

func ConstantTimeCopy(v int, x, y []byte) {
	if len(x) != len(y) {
		panic("subtle: slices have different lengths")
	}
	copy(x, y[:v*len(y)])
}

func XORBytes(dst, x, y []byte) int {
	n := min(len(x), len(y))
	if len(dst) < n {
		panic("subtle.XORBytes: dst too short")
	}
	if overlapsInexactly(dst[:n], x) || overlapsInexactly(dst[:n], y) {
		panic("subtle.XORBytes: invalid overlap")
	}
	for i := range n {
		dst[i] = x[i] ^ y[i]
	}
	return n
}

func overlapsInexactly(dst, source []byte) bool {
	distance := int(uintptr(unsafe.Pointer(unsafe.SliceData(dst))) - uintptr(unsafe.Pointer(unsafe.SliceData(source))))
	return distance != 0 && max(distance, -distance) < len(dst)
}

func WithDataIndependentTiming(f func()) { f() }
