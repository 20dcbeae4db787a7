package p

import "unsafe"

var _ = 1_000 //! 9: underscore in numeric literal requires go1.13 or later
var _ = 0b1 //! 9: binary literal requires go1.13 or later
var _ = 0o7 //! 9: 0o/0O-style octal literal requires go1.13 or later
var _ = 0x1p2 //! 9: hexadecimal floating-point literal requires go1.13 or later
var _ any //! 7: predeclared any requires go1.18 or later
var _ = min(1, 2) //! 9: built-in min requires go1.21 or later
var _ = new(1) //! 9: new(1) requires go1.26 or later
var _ = unsafe.Slice(new(int), 1) //! 9: unsafe.Slice requires go1.17 or later

type closer interface{ close() }
type overlapping interface {
	closer
	closer //! 2: duplicate method close
}
type constraint interface{ int } //! 28: embedding non-interface type int requires go1.18 or later
type generic[T interface{}] struct{} //! 14: type parameter requires go1.18 or later

func f(n int, list []int) {
	_ = 1 << n //! 11: invalid operation: signed shift count n (variable of type int) requires go1.13 or later
	_ = (*[1]int)(list) //! 16: cannot convert list (variable of type []int) to type *[1]int: conversion of slice to array pointer requires go1.17 or later
	_ = [1]int(list) //! 13: cannot convert list (variable of type []int) to type [1]int: conversion of slice to array requires go1.20 or later
	for range n { //! 12: cannot range over n (variable of type int): requires go1.22 or later
	}
	for range func(func() bool) {} { //! 12: cannot range over (func(func() bool) literal) (value of type func(func() bool)): requires go1.23 or later
	}
}
