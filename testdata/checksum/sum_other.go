//go:build !arm64

package checksum

// Sum adds words, and adds each carry back in.
func Sum(words []uint64) uint64 { return sumGeneric(words) }
