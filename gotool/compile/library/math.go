// Package math has the functions of package math whose results are exact, and so are the same however they are made.
package math

import "math"

const (
	signBit  = 1 << 63
	infinity = 0x7FF << 52
	// From here on every float64 is a whole number.
	whole = 1 << 52
)

func Abs(x float64) float64    { return math.Float64frombits(math.Float64bits(x) &^ signBit) }
func Signbit(x float64) bool   { return math.Float64bits(x)&signBit != 0 }
func NaN() float64             { return math.Float64frombits(infinity | 1<<51 | 1) }
func IsNaN(x float64) bool     { return x != x }
func Dim(x, y float64) float64 { return max(x-y, 0) }
func Ceil(x float64) float64   { return -Floor(-x) }
func Trunc(x float64) float64  { return Copysign(Floor(Abs(x)), x) }
func isFinite(x float64) bool  { return x-x == 0 }
func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(1023+n) << 52) }
func RoundToEven(x float64) float64 {
	if Abs(x) < whole {
		return Copysign(Abs(x)+whole-whole, x)
	}
	return x
}

func Copysign(x, sign float64) float64 {
	return math.Float64frombits(math.Float64bits(x)&^signBit | math.Float64bits(sign)&signBit)
}

func Inf(sign int) float64 { return math.Float64frombits(infinity | uint64(sign)&signBit) }

func IsInf(x float64, sign int) bool {
	return x == x && !isFinite(x) && (sign == 0 || sign > 0 == (x > 0))
}

func Floor(x float64) float64 {
	nearest := RoundToEven(x)
	if nearest > x {
		return nearest - 1
	}
	return nearest
}

func Round(x float64) float64 {
	truncated := Trunc(x)
	if Abs(x-truncated) >= 0.5 {
		return truncated + Copysign(1, x)
	}
	return truncated
}

func Modf(x float64) (integer, fraction float64) {
	integer = Trunc(x)
	return integer, Copysign(x-integer, x)
}

// Unlike the built-in functions, these two let an infinity win over a NaN.
func Max(x, y float64) float64 { return -Min(-x, -y) }

func Min(x, y float64) float64 {
	if IsInf(x, -1) || IsInf(y, -1) {
		return Inf(-1)
	}
	return min(x, y)
}

func Frexp(x float64) (fraction float64, exponent int) {
	if x == 0 || !isFinite(x) {
		return x, 0
	}
	if Abs(x) < powerOfTwo(-1022) {
		x, exponent = x*whole, -52
	}
	bits := math.Float64bits(x)
	return math.Float64frombits(bits&^infinity | 1022<<52), exponent + int(bits&infinity>>52) - 1022
}

func Ldexp(x float64, exponent int) float64 {
	fraction, own := Frexp(x)
	exponent = min(max(min(max(exponent, -3000), 3000)+own, -1100), 1100)
	// The first product is exact, so the result is rounded once.
	return float64(fraction*powerOfTwo(exponent/2)) * powerOfTwo(exponent-exponent/2)
}
