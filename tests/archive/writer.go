// Reads a folder's path, and prints in hexadecimal the archive that archive/zip makes of it.
package main

import (
	"archive/zip"
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
)

func main() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Scan()
	archive := zip.NewWriter(hex.NewEncoder(os.Stdout))
	if err := archive.AddFS(os.DirFS(lines.Text())); err != nil {
		panic(err)
	}
	archive.Close()
	fmt.Println()
}
