// Package runtime has what little of package runtime makes sense with one goroutine and no collector.
package runtime

func NumCPU() int                    { return 1 }
func GOMAXPROCS(n int) int           { return 1 }
func GC()                            {}
func Gosched()                       {}
func KeepAlive(value any)            {}
func SetFinalizer(value, finish any) {}
func LockOSThread()                  {}
func UnlockOSThread()                {}
