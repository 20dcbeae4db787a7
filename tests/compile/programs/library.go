// Calls the functions that gotool has its own versions of, and prints a digest of each one's results.
package main

import (
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

var words = []uint64{0, 1, 2, 0x7F, 0x80, 0x8000, 1<<32 - 1, 1 << 32, 0x0123456789ABCDEF, 1<<63 - 1, 1 << 63, 1<<63 + 1<<32 - 1, 1<<64 - 1}

var floats = []float64{0, 5e-324, 1e-310, 0.3, 0.49999999999999994, 0.5, 1, 1.5, 2.5, 1<<52 - 0.5, 1 << 52, 1e300, math.Inf(1), math.NaN()}

var digest uint64

func mix[T ~int | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](values ...T) {
	for _, value := range values {
		digest = (digest^uint64(value))*0x100000001B3 + digest>>29
	}
}

func mixFloats(values ...float64) {
	for _, value := range values {
		if value != value {
			value = math.NaN()
		}
		mix(math.Float64bits(value))
	}
}

func report(name string) { println(name, digest) }

func integers() {
	for _, x := range words {
		mix(bits.Len(uint(x)), bits.Len8(uint8(x)), bits.Len16(uint16(x)), bits.Len32(uint32(x)), bits.Len64(x))
		mix(bits.LeadingZeros(uint(x)), bits.LeadingZeros8(uint8(x)), bits.LeadingZeros16(uint16(x)), bits.LeadingZeros32(uint32(x)))
		mix(bits.TrailingZeros(uint(x)), bits.TrailingZeros8(uint8(x)), bits.TrailingZeros16(uint16(x)), bits.TrailingZeros32(uint32(x)))
		mix(bits.OnesCount(uint(x)), bits.OnesCount8(uint8(x)), bits.OnesCount16(uint16(x)), bits.OnesCount32(uint32(x)))
		mix(uint64(bits.Reverse8(uint8(x))), uint64(bits.Reverse16(uint16(x))), uint64(bits.Reverse32(uint32(x))), bits.Reverse64(x))
		mix(uint64(bits.ReverseBytes16(uint16(x))), uint64(bits.ReverseBytes32(uint32(x))), bits.ReverseBytes64(x))
		for _, y := range words {
			k := int(y)
			mix(uint64(bits.RotateLeft8(uint8(x), k)), uint64(bits.RotateLeft16(uint16(x), k)), uint64(bits.RotateLeft32(uint32(x), k)), bits.RotateLeft64(x, k))
			mix(bits.Mul64(x, y))
			mix(bits.Mul32(uint32(x), uint32(y)))
			for carry := range uint64(2) {
				mix(bits.Add64(x, y, carry))
				mix(bits.Sub64(x, y, carry))
				mix(bits.Add32(uint32(x), uint32(y), uint32(carry)))
				mix(bits.Sub32(uint32(x), uint32(y), uint32(carry)))
			}
			for _, z := range words[1:] {
				mix(bits.Div64(x%z, y, z))
				mix(bits.Rem64(x, y, z))
				mix(bits.Div32(uint32(x)%uint32(z|1), uint32(y), uint32(z|1)))
			}
		}
	}
	add := bits.Add64
	mix(add(1<<63, 1<<63, 1))
	report("bits")
}

func encodings() {
	var order binary.ByteOrder = binary.BigEndian
	for _, x := range words {
		b := binary.LittleEndian.AppendUint64(binary.BigEndian.AppendUint32(nil, uint32(x)), x)
		b = binary.BigEndian.AppendUint16(binary.AppendVarint(binary.AppendUvarint(b, x), int64(x)), uint16(x))
		mix(b...)
		mix(order.Uint64(b[1:]), uint64(binary.LittleEndian.Uint32(b[3:])), uint64(binary.NativeEndian.Uint16([]byte{b[3], b[3]})))
		order.PutUint64(b, x)
		value, count := binary.Uvarint(b[12:])
		signed, more := binary.Varint(b[12+count:])
		mix(value, uint64(count), uint64(signed), uint64(more))
		mix(subtle.ConstantTimeCompare(b[:4], b[4:8]), subtle.ConstantTimeSelect(int(x&1), 5, 6), subtle.XORBytes(b, b[:3], b[4:]))
		mix(b...)
	}
	report("encodings")
}

func reals() {
	for _, x := range floats {
		for _, x := range []float64{x, -x} {
			mixFloats(math.Abs(x), math.Floor(x), math.Ceil(x), math.Trunc(x), math.Round(x), math.RoundToEven(x), math.Sqrt(x))
			mixFloats(math.Modf(x))
			fraction, exponent := math.Frexp(x)
			mixFloats(fraction, float64(exponent), math.Ldexp(x, -1060), math.Ldexp(x, 1070), math.Ldexp(x, 3))
			for _, y := range floats {
				mixFloats(math.Max(x, y), math.Min(x, -y), math.Dim(x, y), math.FMA(x, y, -0.15), min(x, y), max(x, -y))
				quotient := complex(x, y) / complex(y, 0)
				mixFloats(real(quotient), imag(quotient))
			}
		}
	}
	report("math")
}

func others() {
	wrapped := fmt.Errorf("%d%% of %s: %w", 5, "it", io.EOF)
	println(errors.Is(wrapped, io.EOF), errors.Is(wrapped, io.ErrShortWrite), errors.Unwrap(fmt.Errorf("%v", io.EOF)) == nil)
	println(errors.New("a") == errors.New("a"), io.ErrUnexpectedEOF.Error())
	var once sync.Once
	var lock sync.RWMutex
	var count atomic.Int64
	pool := sync.Pool{New: func() any { return &count }}
	next := sync.OnceValue(func() int64 { return count.Add(10) })
	for range 3 {
		lock.Lock()
		once.Do(func() { pool.Get().(*atomic.Int64).Add(1) })
		lock.Unlock()
		next()
	}
	println(count.Load(), count.CompareAndSwap(11, 2), reflect.ValueOf(&once).Pointer() == uintptr(unsafe.Pointer(&once)))
	var value atomic.Value
	println(value.Load() == nil, value.CompareAndSwap(nil, "a"), value.CompareAndSwap("b", "c"), value.Swap("d").(string))
	runtime.LockOSThread()
	value.Store("e")
	runtime.UnlockOSThread()
	println(value.Load().(string))
}

func main() {
	integers()
	encodings()
	reals()
	others()
}
