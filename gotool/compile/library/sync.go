// Package sync is package sync for a program with one goroutine. Each type's state is its first word.
package sync

import "sync"

func Once_Do(isDone *bool, f func()) {
	if !*isDone {
		*isDone = true
		f()
	}
}

func OnceFunc(f func()) func() {
	isDone := false
	return func() { Once_Do(&isDone, f) }
}

func OnceValue[T any](f func() T) func() T {
	var value T
	once := OnceFunc(func() { value = f() })
	return func() T {
		once()
		return value
	}
}

func OnceValues[A, B any](f func() (A, B)) func() (A, B) {
	var a A
	var b B
	once := OnceFunc(func() { a, b = f() })
	return func() (A, B) {
		once()
		return a, b
	}
}

// A pool may drop whatever it is given.
func Pool_Put(pool *sync.Pool, value any) {}

func Pool_Get(pool *sync.Pool) any {
	if pool.New == nil {
		return nil
	}
	return pool.New()
}

// A lock holds the number of its readers, or -1 for a writer.
func take(lock *int32, isFree bool, change int32) bool {
	if isFree {
		*lock += change
	}
	return isFree
}

func must(succeeded bool) {
	if !succeeded {
		panic("sync: a deadlock, or an unlock of what is not locked")
	}
}

func Mutex_TryLock(lock *int32) bool    { return take(lock, *lock == 0, -1) }
func Mutex_Lock(lock *int32)            { must(Mutex_TryLock(lock)) }
func Mutex_Unlock(lock *int32)          { must(take(lock, *lock < 0, 1)) }
func RWMutex_TryLock(lock *int32) bool  { return Mutex_TryLock(lock) }
func RWMutex_Lock(lock *int32)          { Mutex_Lock(lock) }
func RWMutex_Unlock(lock *int32)        { Mutex_Unlock(lock) }
func RWMutex_TryRLock(lock *int32) bool { return take(lock, *lock >= 0, 1) }
func RWMutex_RLock(lock *int32)         { must(RWMutex_TryRLock(lock)) }
func RWMutex_RUnlock(lock *int32)       { must(take(lock, *lock > 0, -1)) }
