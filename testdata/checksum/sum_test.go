package checksum

import "testing"

func TestSum(t *testing.T) {
	words := []uint64{1, 2, 3, 4, 5, 6}
	for n := range words {
		if got, want := Sum(words[:n]), sumGeneric(words[:n]); got != want {
			t.Errorf("Sum(%v) = %d, want %d", words[:n], got, want)
		}
	}
}
