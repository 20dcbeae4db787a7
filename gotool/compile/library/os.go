// Package os gives a program an empty environment, and the one file that says what the CPU can do.
package os

import (
	"os"
	"unsafe"
)

func Getenv(name string) string            { return "" }
func LookupEnv(name string) (string, bool) { return "", false }

// The runner sets these.
var hwcap, hwcap2 uint64

func ReadFile(name string) ([]byte, error) {
	if name != "/proc/self/auxv" {
		os.Open(name) // which is refused
	}
	vector := [...]uint64{16, hwcap, 26, hwcap2, 0, 0}
	return unsafe.Slice((*byte)(unsafe.Pointer(&vector)), unsafe.Sizeof(vector)), nil
}
