// Package bits has the functions of math/bits that the compiler does not put in place itself.
package bits

import "math/bits"

func LeadingZeros(x uint) int     { return bits.LeadingZeros64(uint64(x)) }
func LeadingZeros8(x uint8) int   { return bits.LeadingZeros64(uint64(x)) - 56 }
func LeadingZeros16(x uint16) int { return bits.LeadingZeros64(uint64(x)) - 48 }
func LeadingZeros32(x uint32) int { return bits.LeadingZeros64(uint64(x)) - 32 }

func Len(x uint) int     { return 64 - bits.LeadingZeros64(uint64(x)) }
func Len8(x uint8) int   { return 64 - bits.LeadingZeros64(uint64(x)) }
func Len16(x uint16) int { return 64 - bits.LeadingZeros64(uint64(x)) }
func Len32(x uint32) int { return 64 - bits.LeadingZeros64(uint64(x)) }
func Len64(x uint64) int { return 64 - bits.LeadingZeros64(x) }

func TrailingZeros(x uint) int     { return TrailingZeros64(uint64(x)) }
func TrailingZeros8(x uint8) int   { return TrailingZeros64(uint64(x) | 1<<8) }
func TrailingZeros16(x uint16) int { return TrailingZeros64(uint64(x) | 1<<16) }
func TrailingZeros32(x uint32) int { return TrailingZeros64(uint64(x) | 1<<32) }
func TrailingZeros64(x uint64) int { return 64 - bits.LeadingZeros64((x-1)&^x) }

func OnesCount(x uint) int     { return OnesCount64(uint64(x)) }
func OnesCount8(x uint8) int   { return OnesCount64(uint64(x)) }
func OnesCount16(x uint16) int { return OnesCount64(uint64(x)) }
func OnesCount32(x uint32) int { return OnesCount64(uint64(x)) }

// Times one of these, a byte stands in each byte of a word.
const everyByte = 0x0101010101010101

func OnesCount64(x uint64) int {
	x -= x >> 1 & (0x55 * everyByte)
	x = x&(0x33*everyByte) + x>>2&(0x33*everyByte)
	return int((x + x>>4) & (0x0F * everyByte) * everyByte >> 56)
}

func RotateLeft8(x uint8, k int) uint8    { return x<<(k&7) | x>>(-k&7) }
func RotateLeft16(x uint16, k int) uint16 { return x<<(k&15) | x>>(-k&15) }

func Reverse(x uint) uint       { return uint(Reverse64(uint64(x))) }
func Reverse8(x uint8) uint8    { return uint8(Reverse64(uint64(x)) >> 56) }
func Reverse16(x uint16) uint16 { return uint16(Reverse64(uint64(x)) >> 48) }
func Reverse32(x uint32) uint32 { return uint32(Reverse64(uint64(x)) >> 32) }

func Reverse64(x uint64) uint64 {
	x = x>>1&(0x55*everyByte) | x&(0x55*everyByte)<<1
	x = x>>2&(0x33*everyByte) | x&(0x33*everyByte)<<2
	return bits.ReverseBytes64(x>>4&(0x0F*everyByte) | x&(0x0F*everyByte)<<4)
}

func ReverseBytes(x uint) uint { return uint(bits.ReverseBytes64(uint64(x))) }

func halves(wide uint64) (high, low uint32) { return uint32(wide >> 32), uint32(wide) }

func Mul32(x, y uint32) (high, low uint32) { return halves(uint64(x) * uint64(y)) }

func Add32(x, y, carry uint32) (sum, carryOut uint32) {
	carryOut, sum = halves(uint64(x) + uint64(y) + uint64(carry))
	return
}

func Sub32(x, y, borrow uint32) (difference, borrowOut uint32) {
	borrowOut, difference = halves(uint64(x) - uint64(y) - uint64(borrow))
	return difference, borrowOut & 1
}

type overflow struct{}

func (overflow) Error() string { return "runtime error: integer overflow" }

func Div32(high, low, y uint32) (quotient, remainder uint32) {
	wide := uint64(high)<<32 | uint64(low)
	if wide/uint64(y)>>32 != 0 {
		panic(overflow{})
	}
	return uint32(wide / uint64(y)), uint32(wide % uint64(y))
}

// Div64 is long division in base 2**32: see Knuth's Algorithm D.
func Div64(high, low, y uint64) (quotient, remainder uint64) {
	if high/y != 0 {
		panic(overflow{})
	}
	shift := uint(bits.LeadingZeros64(y))
	y, remainder, low = y<<shift, high<<shift|low>>(64-shift), low<<shift
	for range 2 {
		// The guess from the leading digits is at most two too large.
		digit := min(remainder/(y>>32), 1<<32-1)
		takenHigh, takenLow := bits.Mul64(digit, y)
		rest, borrow := bits.Sub64(remainder<<32|low>>32, takenLow, 0)
		for restHigh := remainder>>32 - takenHigh - borrow; restHigh != 0; digit-- {
			var carry uint64
			rest, carry = bits.Add64(rest, y, 0)
			restHigh += carry
		}
		quotient, remainder, low = quotient<<32|digit, rest, low<<32
	}
	return quotient, remainder >> shift
}

func Div(high, low, y uint) (quotient, remainder uint) {
	q, r := Div64(uint64(high), uint64(low), uint64(y))
	return uint(q), uint(r)
}

func Rem(high, low, y uint) uint       { return uint(Rem64(uint64(high), uint64(low), uint64(y))) }
func Rem32(high, low, y uint32) uint32 { return uint32((uint64(high)<<32 | uint64(low)) % uint64(y)) }

func Rem64(high, low, y uint64) uint64 {
	_, remainder := Div64(high%y, low, y)
	return remainder
}
