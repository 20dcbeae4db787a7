//go:build arm64 || loong64 || ppc64 || ppc64le

// Package bytesum is a small example, with assembly for every target that gotool runs.
package bytesum

// Sum adds up the bytes of p.
//
//go:noescape
func Sum(p []byte) uint64

// Xor sets dst[i] to a[i] ^ b[i], for each byte of dst.
//
//go:noescape
func Xor(dst, a, b []byte)
