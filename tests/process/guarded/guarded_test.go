package guarded

import (
	"bytes"
	"sync"
	"testing"
	"unsafe"
)

// There are enough calls for a shortcut, with buffers that are apart, the same, and overlapping.
func TestAdd(t *testing.T) {
	for round := range 600 {
		n, room := round%40, make([]byte, 200)
		for i := range room {
			room[i] = byte(i * round)
		}
		at, want := []int{100, 0, 1}[round%3], bytes.Clone(room)
		for i := range n {
			want[at+i] = want[i] + want[50+i]
		}
		if add(room[at:at+n], room[:n], room[50:50+n]); !bytes.Equal(room, want) {
			t.Fatal(round)
		}
	}
}

func TestSum(t *testing.T) {
	data := []byte{1, 2, 3, 4, 5}
	p := unsafe.Pointer(&data[0])
	for range 300 {
		if Sum(data[1:4]) != 9 || sumUnknown(p, 2) != 3 {
			t.Fatal()
		}
	}
}

func TestPointers(t *testing.T) {
	data := []byte{1, 2, 3, 4, 5}
	if last((*[4]byte)(data)) != 4 || tail(data) != &data[1] || firstOfLast([][]byte{data[:2], data[3:4]}) != 4 {
		t.Fatal()
	}
}

func TestMovingStacks(t *testing.T) {
	var group sync.WaitGroup
	for depth := range 4 {
		group.Add(1)
		go func() {
			defer group.Done()
			data := [8]byte{2: 9}
			got := roomy(data[:3])
			if viaGo(data[:2], 50*depth); got != 9 || data != [8]byte{1: 7, 2: 9} {
				t.Error(got, data)
			}
		}()
	}
	group.Wait()
}

func TestNilPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	last(nil)
}
