package checksum

// Sum adds words, and adds each carry back in.
//
//go:noescape
func Sum(words []uint64) uint64
