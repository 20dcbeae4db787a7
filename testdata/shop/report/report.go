// Package report writes receipts.
package report

import (
	"os"

	"example.com/shop/stock"
)

// A Line is an item on a receipt.
type Line struct{ stock.Item }

// Sell takes an item from the shelf, and writes its receipt.
func Sell(shelf *stock.Shelf, name string, line Line) error {
	shelf.Take(name)
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if line.Count > 0 {
		_, err = file.WriteString(line.String())
	}
	return err
}
