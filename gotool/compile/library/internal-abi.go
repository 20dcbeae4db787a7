// Package abi has the helpers of internal/abi that only steer Go's escape analysis.
package abi

import "unsafe"

func NoEscape(p unsafe.Pointer) unsafe.Pointer { return p }
func Escape[T any](value T) T                  { return value }
func EscapeNonString[T any](value T)           {}
