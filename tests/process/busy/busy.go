// Package busy has assembly that is called often enough to get specialised guards, and goes wrong only then.
package busy

//go:noescape
func addWords(dst, a, b *[2]uint64, strays int)

//go:noescape
func increment(p []byte, strays int)

//go:noescape
func first(s string, strays int) byte

//go:noescape
func second(p *byte, strays int) byte

func unset() (register, frame, result uint64)

func clear()
