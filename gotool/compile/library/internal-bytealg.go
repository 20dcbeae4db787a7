// Package bytealg has the functions that package internal/bytealg leaves to assembly or to the runtime.
package bytealg

import "unsafe"

func text(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func MakeNoZero(n int) []byte        { return make([]byte, n) }
func Compare(a, b []byte) int        { return CompareString(text(a), text(b)) }
func Count(b []byte, c byte) int     { return CountString(text(b), c) }
func IndexByte(b []byte, c byte) int { return IndexByteString(text(b), c) }
func Index(a, b []byte) int          { return IndexString(text(a), text(b)) }

func CompareString(a, b string) int {
	if a == b {
		return 0
	}
	if a < b {
		return -1
	}
	return 1
}

func CountString(s string, c byte) (count int) {
	for i := range len(s) {
		if s[i] == c {
			count++
		}
	}
	return count
}

func IndexByteString(s string, c byte) int {
	for i := range len(s) {
		if s[i] == c {
			return i
		}
	}
	return -1
}

func IndexString(a, b string) int {
	for i := 0; i+len(b) <= len(a); i++ {
		if a[i:i+len(b)] == b {
			return i
		}
	}
	return -1
}
