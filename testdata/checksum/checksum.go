// Package checksum adds words as the Internet checksum does. Its assembly has two bugs, which its test misses.
package checksum

import "math/bits"

func sumGeneric(words []uint64) (total uint64) {
	for _, word := range words {
		sum, carry := bits.Add64(total, word, 0)
		total = sum + carry
	}
	return total
}
