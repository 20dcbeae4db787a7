// A program that asks one thing of the kernel, chosen by its first argument, and prints what happened.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func files() {
	check(os.MkdirAll("a/b", 0o755))
	check(os.WriteFile("a/b/é f", []byte("hello"), 0o600))
	check(os.Rename("a/b", "a/c"))
	check(os.Symlink("c/é f", "a/link"))
	check(os.Chdir("a"))
	file := must(os.OpenFile("link", os.O_RDWR, 0))
	must(file.WriteAt([]byte("J"), 0))
	check(file.Truncate(4))
	check(os.Chtimes("link", time.Time{}, time.Unix(1e9, 5000)))
	status := must(file.Stat())
	fmt.Println(string(must(io.ReadAll(file))), status.Size(), status.Mode(), status.ModTime().UnixNano())
	fmt.Println(must(os.ReadDir(".")), must(os.Readlink("link")), filepath.Base(must(os.Getwd())))
	_, err := os.Open("missing")
	fmt.Println(err, os.Remove("c"), os.Mkdir("c", 0o755))
	check(os.Chdir(".."))
	check(os.RemoveAll("a"))
}

func pipes() {
	reader, writer, err := os.Pipe()
	check(err)
	check(reader.SetReadDeadline(time.Now().Add(time.Millisecond)))
	_, err = reader.Read(make([]byte, 1))
	fmt.Println(errors.Is(err, os.ErrDeadlineExceeded))
	check(reader.SetReadDeadline(time.Time{}))
	go func() {
		must(writer.Write(make([]byte, 300_000)))
		writer.Close()
	}()
	fmt.Println(len(must(io.ReadAll(reader))))
}

// The goroutines make no call, so only a signal can take the CPU from them. It must leave their registers alone.
func spin() {
	runtime.GOMAXPROCS(2)
	var stop atomic.Bool
	var total atomic.Int64
	var group sync.WaitGroup
	counts := make([]int64, 3)
	for i := range counts {
		group.Go(func() {
			count, sum := int64(0), 0.0
			for ; !stop.Load(); count++ {
				total.Add(1)
				sum += 1
			}
			counts[i] = 2*count - int64(sum)
		})
	}
	time.Sleep(20 * time.Millisecond)
	runtime.GC()
	stop.Store(true)
	group.Wait()
	fmt.Println(total.Load() == counts[0]+counts[1]+counts[2])
}

type far struct {
	_ [1 << 20]byte
	n atomic.Int64
}

// On arm64 the loop is one block, and starts with a check for nil, at which Go does not preempt.
//
//go:noinline
func storeForever(p *far) {
	for {
		p.n.Store(1)
	}
}

// On arm64 the second of the loop's three blocks starts with such a check.
//
//go:noinline
func addForever(stop *atomic.Bool, total *atomic.Int64) {
	for !stop.Load() {
		total.Add(1)
	}
}

// Each collection has to stop both goroutines.
func preempt() {
	go storeForever(new(far))
	go addForever(new(atomic.Bool), new(atomic.Int64))
	for range 3 {
		time.Sleep(time.Millisecond)
		runtime.GC()
	}
	fmt.Println("collected")
}

func memory() {
	size := os.Getpagesize()
	pages := must(syscall.Mmap(-1, 0, 2*size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE))
	pages[0], pages[size] = 1, 2
	check(syscall.Madvise(pages[:size], syscall.MADV_DONTNEED))
	check(syscall.Mprotect(pages[size:], syscall.PROT_READ))
	fmt.Println(pages[0], pages[size])
	debug.SetPanicOnFault(true)
	defer func() {
		fmt.Println(recover().(interface{ Addr() uintptr }).Addr() - uintptr(unsafe.Pointer(&pages[size])))
	}()
	pages[size+5] = 3
}

func main() {
	switch os.Args[1] {
	case "echo":
		fmt.Println(strings.Join(os.Args[2:], "|"), os.Getenv("GREETING"), string(must(io.ReadAll(os.Stdin))))
		fmt.Fprintln(os.Stderr, "to stderr")
		os.Exit(42)
	case "together":
		files()
		pipes()
		spin()
		memory()
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGUSR1)
		check(syscall.Kill(os.Getpid(), syscall.SIGUSR1))
		fmt.Println(<-signals)
		_, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
		fmt.Println(err)
		fmt.Println(errors.Is(exec.Command(must(os.Executable())).Run(), syscall.EPERM))
	case "preempt":
		preempt()
	case "wait":
		fmt.Println("ready")
		time.Sleep(time.Hour)
	case "capabilities":
		vector := must(os.ReadFile("/proc/self/auxv"))
		words := unsafe.Slice((*uint64)(unsafe.Pointer(&vector[0])), len(vector)/8)
		for i := 0; i < len(words); i += 2 {
			if words[i] == 16 {
				fmt.Println(words[i+1])
			}
		}
	}
}
