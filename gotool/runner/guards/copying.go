// These functions are appended to each guard that gate.py compiles.

package guard

import "unsafe"

const word = 8

// copyBytes copies between two stretches that do not overlap. It may copy some bytes twice.
func copyBytes(to, from, size uintptr) {
	for ; size >= 20*word; to, from, size = to+16*word, from+16*word, size-16*word {
		t, f := (*[16]uintptr)(unsafe.Pointer(to)), (*[16]uintptr)(unsafe.Pointer(from))
		t[0], t[1], t[2], t[3] = f[0], f[1], f[2], f[3]
		t[4], t[5], t[6], t[7] = f[4], f[5], f[6], f[7]
		t[8], t[9], t[10], t[11] = f[8], f[9], f[10], f[11]
		t[12], t[13], t[14], t[15] = f[12], f[13], f[14], f[15]
	}
	if size >= 4*word {
		last := to + size - 4*word
		for from -= to; ; to += 4 * word {
			if to >= last {
				t, f := (*[4]uintptr)(unsafe.Pointer(last)), (*[4]uintptr)(unsafe.Pointer(last+from))
				t[0], t[1], t[2], t[3] = f[0], f[1], f[2], f[3]
				return
			}
			t, f := (*[4]uintptr)(unsafe.Pointer(to)), (*[4]uintptr)(unsafe.Pointer(to+from))
			t[0], t[1], t[2], t[3] = f[0], f[1], f[2], f[3]
		}
	}
	if size >= word {
		// Four words cover 8 to 31 bytes: the first, the last, and two between them.
		last := size - word
		second := (last + 1) * 11 >> 5 // about a third, with no division
		third := last - second
		*(*uintptr)(unsafe.Pointer(to)) = *(*uintptr)(unsafe.Pointer(from))
		*(*uintptr)(unsafe.Pointer(to + second)) = *(*uintptr)(unsafe.Pointer(from + second))
		*(*uintptr)(unsafe.Pointer(to + third)) = *(*uintptr)(unsafe.Pointer(from + third))
		*(*uintptr)(unsafe.Pointer(to + last)) = *(*uintptr)(unsafe.Pointer(from + last))
		return
	}
	for ; size != 0; size-- {
		*(*byte)(unsafe.Pointer(to + size - 1)) = *(*byte)(unsafe.Pointer(from + size - 1))
	}
}

// differ is 0 if two stretches are equal.
func differ(a, b, size uintptr) (bits uintptr) {
	for ; size >= 20*word; a, b, size = a+16*word, b+16*word, size-16*word {
		x, y := (*[16]uintptr)(unsafe.Pointer(a)), (*[16]uintptr)(unsafe.Pointer(b))
		bits |= (x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3])
		bits |= (x[4] ^ y[4]) | (x[5] ^ y[5]) | (x[6] ^ y[6]) | (x[7] ^ y[7])
		bits |= (x[8] ^ y[8]) | (x[9] ^ y[9]) | (x[10] ^ y[10]) | (x[11] ^ y[11])
		bits |= (x[12] ^ y[12]) | (x[13] ^ y[13]) | (x[14] ^ y[14]) | (x[15] ^ y[15])
		if bits != 0 {
			return bits
		}
	}
	if size >= 4*word {
		for n, last := uintptr(0), size-4*word; n < last; n += 4 * word {
			x, y := (*[4]uintptr)(unsafe.Pointer(a+n)), (*[4]uintptr)(unsafe.Pointer(b+n))
			if (x[0]^y[0])|(x[1]^y[1])|(x[2]^y[2])|(x[3]^y[3]) != 0 {
				return 1
			}
		}
		x, y := (*[4]uintptr)(unsafe.Pointer(a+size-4*word)), (*[4]uintptr)(unsafe.Pointer(b+size-4*word))
		return (x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3])
	}
	if size >= word {
		last := size - word
		second := (last + 1) * 11 >> 5 // about a third, with no division
		third := last - second
		bits = *(*uintptr)(unsafe.Pointer(a)) ^ *(*uintptr)(unsafe.Pointer(b))
		bits |= *(*uintptr)(unsafe.Pointer(a + second)) ^ *(*uintptr)(unsafe.Pointer(b + second))
		bits |= *(*uintptr)(unsafe.Pointer(a + third)) ^ *(*uintptr)(unsafe.Pointer(b + third))
		return bits | (*(*uintptr)(unsafe.Pointer(a + last)) ^ *(*uintptr)(unsafe.Pointer(b + last)))
	}
	for ; size != 0; size-- {
		bits |= uintptr(*(*byte)(unsafe.Pointer(a + size - 1)) ^ *(*byte)(unsafe.Pointer(b + size - 1)))
	}
	return bits
}
