// Package binary has the parts of encoding/binary that need no reflection and are not put in place by the compiler.
package binary

import "encoding/binary"

type order struct{}

// extend makes room for some bytes at the end of b, and gives both the whole and that room.
func extend(b []byte, size int) (whole, room []byte) {
	var zeros [8]byte
	whole = append(b, zeros[:size]...)
	return whole, whole[len(b):]
}

func littleEndian_AppendUint16(_ order, b []byte, v uint16) []byte {
	b, room := extend(b, 2)
	binary.LittleEndian.PutUint16(room, v)
	return b
}

func littleEndian_AppendUint32(_ order, b []byte, v uint32) []byte {
	b, room := extend(b, 4)
	binary.LittleEndian.PutUint32(room, v)
	return b
}

func littleEndian_AppendUint64(_ order, b []byte, v uint64) []byte {
	b, room := extend(b, 8)
	binary.LittleEndian.PutUint64(room, v)
	return b
}

func bigEndian_AppendUint16(_ order, b []byte, v uint16) []byte {
	b, room := extend(b, 2)
	binary.BigEndian.PutUint16(room, v)
	return b
}

func bigEndian_AppendUint32(_ order, b []byte, v uint32) []byte {
	b, room := extend(b, 4)
	binary.BigEndian.PutUint32(room, v)
	return b
}

func bigEndian_AppendUint64(_ order, b []byte, v uint64) []byte {
	b, room := extend(b, 8)
	binary.BigEndian.PutUint64(room, v)
	return b
}

func AppendUvarint(b []byte, v uint64) []byte {
	for ; v > 0x7F; v >>= 7 {
		b = append(b, byte(v)|0x80)
	}
	return append(b, byte(v))
}

func AppendVarint(b []byte, v int64) []byte { return AppendUvarint(b, uint64(v<<1^v>>63)) }

func PutUvarint(b []byte, v uint64) int {
	encoded := AppendUvarint(nil, v)
	for i, each := range encoded {
		b[i] = each
	}
	return len(encoded)
}

func PutVarint(b []byte, v int64) int { return PutUvarint(b, uint64(v<<1^v>>63)) }

// Uvarint gives a count of 0 if b ends too soon, and minus the number of bytes read if the value overflows.
func Uvarint(b []byte) (v uint64, count int) {
	for i, each := range b {
		if i == 10 || i == 9 && 1 < each && each < 0x80 {
			return 0, -(i + 1)
		}
		v |= uint64(each&0x7F) << (7 * i)
		if each < 0x80 {
			return v, i + 1
		}
	}
	return 0, 0
}

func Varint(b []byte) (int64, int) {
	v, count := Uvarint(b)
	return int64(v>>1) ^ -int64(v&1), count
}
