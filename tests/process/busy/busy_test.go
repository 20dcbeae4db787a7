package busy

import (
	"strings"
	"testing"
)

const rounds = 3000

func TestRounds(t *testing.T) {
	var a, b, c [2]uint64
	room, text := make([]byte, 400), strings.Repeat("ab", 2)
	for round := 1; round <= rounds; round++ {
		strays := round / rounds
		b[1] = uint64(round)
		addWords(&a, &b, &b, 0)
		addWords(&a, &a, &b, 0)
		addWords(&c, &a, &b, strays)
		if a[1] != 3*b[1] || c[1] != 4*b[1] {
			t.Fatal("addWords", round, a, c)
		}
		end := 101 + round%2*200
		before := room[end-1]
		if increment(room[100:end], strays); room[end-1] != before+1 {
			t.Fatal("increment", round)
		}
		if len := room[98:101]; first(text, strays) != 'a' || second(&len[1], strays) != room[100] {
			t.Fatal("first or second", round)
		}
		clear()
		if register, frame, result := unset(); register == 0 || frame == 0 || result == 0 {
			t.Fatal("no junk", round, register, frame, result)
		}
	}
}
