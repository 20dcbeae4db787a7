// Does one job with archive/zip, several times, and prints the seconds that the fastest took.
package main

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func work(job, path string) {
	archive := must(zip.OpenReader(path))
	defer archive.Close()
	names := make([]string, 0, len(archive.File))
	for _, file := range archive.File {
		names = append(names, file.Name)
		if job == "verify" || job == "find" && len(names) == len(archive.File) {
			member := must(file.Open())
			must(io.Copy(io.Discard, member))
			member.Close()
		}
	}
}

func main() {
	best := time.Hour
	for range must(strconv.Atoi(os.Args[3])) {
		start := time.Now()
		work(os.Args[1], os.Args[2])
		best = min(best, time.Since(start))
	}
	fmt.Println(best.Seconds())
}
