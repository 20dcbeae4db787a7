// Package atomic is sync/atomic for a program with one goroutine.
package atomic

import "unsafe"

type integer interface {
	int32 | int64 | uint32 | uint64 | uintptr
}

func swap[T any](at *T, value T) T {
	value, *at = *at, value
	return value
}

func compareAndSwap[T comparable](at *T, old, value T) bool {
	if *at != old {
		return false
	}
	*at = value
	return true
}

func add[T integer](at *T, delta T) T {
	*at += delta
	return *at
}

func LoadInt32(at *int32) int32                        { return *at }
func StoreInt32(at *int32, v int32)                    { *at = v }
func SwapInt32(at *int32, v int32) int32               { return swap(at, v) }
func CompareAndSwapInt32(at *int32, old, v int32) bool { return compareAndSwap(at, old, v) }
func AddInt32(at *int32, v int32) int32                { return add(at, v) }
func AndInt32(at *int32, v int32) int32                { return swap(at, *at&v) }
func OrInt32(at *int32, v int32) int32                 { return swap(at, *at|v) }

func LoadInt64(at *int64) int64                        { return *at }
func StoreInt64(at *int64, v int64)                    { *at = v }
func SwapInt64(at *int64, v int64) int64               { return swap(at, v) }
func CompareAndSwapInt64(at *int64, old, v int64) bool { return compareAndSwap(at, old, v) }
func AddInt64(at *int64, v int64) int64                { return add(at, v) }
func AndInt64(at *int64, v int64) int64                { return swap(at, *at&v) }
func OrInt64(at *int64, v int64) int64                 { return swap(at, *at|v) }

func LoadUint32(at *uint32) uint32                        { return *at }
func StoreUint32(at *uint32, v uint32)                    { *at = v }
func SwapUint32(at *uint32, v uint32) uint32              { return swap(at, v) }
func CompareAndSwapUint32(at *uint32, old, v uint32) bool { return compareAndSwap(at, old, v) }
func AddUint32(at *uint32, v uint32) uint32               { return add(at, v) }
func AndUint32(at *uint32, v uint32) uint32               { return swap(at, *at&v) }
func OrUint32(at *uint32, v uint32) uint32                { return swap(at, *at|v) }

func LoadUint64(at *uint64) uint64                        { return *at }
func StoreUint64(at *uint64, v uint64)                    { *at = v }
func SwapUint64(at *uint64, v uint64) uint64              { return swap(at, v) }
func CompareAndSwapUint64(at *uint64, old, v uint64) bool { return compareAndSwap(at, old, v) }
func AddUint64(at *uint64, v uint64) uint64               { return add(at, v) }
func AndUint64(at *uint64, v uint64) uint64               { return swap(at, *at&v) }
func OrUint64(at *uint64, v uint64) uint64                { return swap(at, *at|v) }

func LoadUintptr(at *uintptr) uintptr                        { return *at }
func StoreUintptr(at *uintptr, v uintptr)                    { *at = v }
func SwapUintptr(at *uintptr, v uintptr) uintptr             { return swap(at, v) }
func CompareAndSwapUintptr(at *uintptr, old, v uintptr) bool { return compareAndSwap(at, old, v) }
func AddUintptr(at *uintptr, v uintptr) uintptr              { return add(at, v) }
func AndUintptr(at *uintptr, v uintptr) uintptr              { return swap(at, *at&v) }
func OrUintptr(at *uintptr, v uintptr) uintptr               { return swap(at, *at|v) }

func LoadPointer(at *unsafe.Pointer) unsafe.Pointer                   { return *at }
func StorePointer(at *unsafe.Pointer, v unsafe.Pointer)               { *at = v }
func SwapPointer(at *unsafe.Pointer, v unsafe.Pointer) unsafe.Pointer { return swap(at, v) }
func CompareAndSwapPointer(at *unsafe.Pointer, old, v unsafe.Pointer) bool {
	return compareAndSwap(at, old, v)
}
