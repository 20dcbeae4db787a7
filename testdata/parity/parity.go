//go:build arm64

// Package parity is the tutorial's example. It always returns the right answer, and has two bugs.
package parity

// Parity is the exclusive or of the bytes of p.
//
//go:noescape
func Parity(p []byte) byte
