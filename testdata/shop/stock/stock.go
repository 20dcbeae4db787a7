// Package stock keeps count of goods. With package report, it is the input of the examples in docs/analysis.md.
package stock

import (
	"errors"
	"fmt"
)

// An Item is one kind of goods.
type Item struct {
	Fragile bool
	Cents   int64
	Heavy   bool
	Count   int32
}

func (item Item) String() string { return fmt.Sprint(item.Count, " left") }

// A Shelf holds items by name.
type Shelf struct{ items map[string]*Item }

// Take removes one item.
func (s *Shelf) Take(name string) error {
	item := s.items[name]
	if item == nil || item.Count == 0 {
		return errors.New("sold out")
	}
	item.Count--
	return nil
}

func (s *Shelf) String() string { return fmt.Sprint(len(s.items), " kinds") }
