// Package guarded has right assembly for each way in which a call can be guarded.
package guarded

import (
	"runtime"
	"unsafe"
)

//go:noescape
func add(dst, a, b []byte)

//go:noescape
func sum(p *byte, n int) int

//go:noescape
func sumUnknown(p unsafe.Pointer, n int) int

//go:noescape
func last(p *[4]byte) byte

func tail(p []byte) *byte

//go:noescape
func firstOfLast(rows [][]byte) byte

//go:noescape
func viaGo(dst []byte, depth int)

//go:noescape
func roomy(p []byte) byte

func Sum(p []byte) int { return sum(&p[0], len(p)) }

// grow makes the stack move, and the collector run, below the assembly that has called it.
func grow(depth int) {
	var room [512]byte
	if depth > 0 {
		grow(depth - 1)
	} else {
		runtime.GC()
	}
	runtime.KeepAlive(&room)
}
