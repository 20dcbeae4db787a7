// Package reflect has the one idiom by which portable code gets an address: reflect.ValueOf(p).Pointer().
package reflect

import (
	"reflect"
	"unsafe"
)

type value struct {
	isPointer *bool // the dynamic type: see gotool.compile.definitions.DynamicType
	word      unsafe.Pointer
	_         uintptr
}

func ValueOf(isPointer *bool, word unsafe.Pointer) value {
	return value{isPointer: isPointer, word: word}
}

func Value_Pointer(v value) uintptr {
	if v.isPointer == nil || !*v.isPointer {
		reflect.TypeOf(nil) // which is refused
	}
	return uintptr(v.word)
}
