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

// The methods of the types, each of which starts with its value.

func Int32_Load(at *int32) int32                        { return *at }
func Int32_Store(at *int32, v int32)                    { *at = v }
func Int32_Swap(at *int32, v int32) int32               { return swap(at, v) }
func Int32_CompareAndSwap(at *int32, old, v int32) bool { return compareAndSwap(at, old, v) }
func Int32_Add(at *int32, v int32) int32                { return add(at, v) }

func Int64_Load(at *int64) int64                        { return *at }
func Int64_Store(at *int64, v int64)                    { *at = v }
func Int64_Swap(at *int64, v int64) int64               { return swap(at, v) }
func Int64_CompareAndSwap(at *int64, old, v int64) bool { return compareAndSwap(at, old, v) }
func Int64_Add(at *int64, v int64) int64                { return add(at, v) }

func Uint32_Load(at *uint32) uint32                        { return *at }
func Uint32_Store(at *uint32, v uint32)                    { *at = v }
func Uint32_Swap(at *uint32, v uint32) uint32              { return swap(at, v) }
func Uint32_CompareAndSwap(at *uint32, old, v uint32) bool { return compareAndSwap(at, old, v) }
func Uint32_Add(at *uint32, v uint32) uint32               { return add(at, v) }

func Uint64_Load(at *uint64) uint64                        { return *at }
func Uint64_Store(at *uint64, v uint64)                    { *at = v }
func Uint64_Swap(at *uint64, v uint64) uint64              { return swap(at, v) }
func Uint64_CompareAndSwap(at *uint64, old, v uint64) bool { return compareAndSwap(at, old, v) }
func Uint64_Add(at *uint64, v uint64) uint64               { return add(at, v) }

func Uintptr_Load(at *uintptr) uintptr                        { return *at }
func Uintptr_Store(at *uintptr, v uintptr)                    { *at = v }
func Uintptr_Swap(at *uintptr, v uintptr) uintptr             { return swap(at, v) }
func Uintptr_CompareAndSwap(at *uintptr, old, v uintptr) bool { return compareAndSwap(at, old, v) }
func Uintptr_Add(at *uintptr, v uintptr) uintptr              { return add(at, v) }

func Bool_Load(at *bool) bool                        { return *at }
func Bool_Store(at *bool, v bool)                    { *at = v }
func Bool_Swap(at *bool, v bool) bool                { return swap(at, v) }
func Bool_CompareAndSwap(at *bool, old, v bool) bool { return compareAndSwap(at, old, v) }

func Pointer_Load[T any](at **T) *T                        { return *at }
func Pointer_Store[T any](at **T, v *T)                    { *at = v }
func Pointer_Swap[T any](at **T, v *T) *T                  { return swap(at, v) }
func Pointer_CompareAndSwap[T any](at **T, old, v *T) bool { return compareAndSwap(at, old, v) }

// dynamicType is the first word of an interface value.
func dynamicType(v *any) uintptr { return *(*uintptr)(unsafe.Pointer(v)) }

// checkValue panics unless a Value may take v.
func checkValue(at *any, v any, verb string) {
	if v == nil {
		panic("sync/atomic: " + verb + " of nil value into Value")
	}
	if *at != nil && dynamicType(at) != dynamicType(&v) {
		panic("sync/atomic: " + verb + " of inconsistently typed value into Value")
	}
}

func Value_Load(at *any) any { return *at }

func Value_Store(at *any, v any) {
	checkValue(at, v, "store")
	*at = v
}

func Value_Swap(at *any, v any) any {
	checkValue(at, v, "swap")
	return swap(at, v)
}

func Value_CompareAndSwap(at *any, old, v any) bool {
	if v != nil && old != nil && dynamicType(&old) != dynamicType(&v) {
		panic("sync/atomic: compare and swap of inconsistently typed values")
	}
	checkValue(at, v, "compare and swap")
	return compareAndSwap(at, old, v)
}
