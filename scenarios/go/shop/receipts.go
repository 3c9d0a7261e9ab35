package main

import (
	"bytes"
	"time"

	"example.com/scenarios/support"
)

// Receipts keeps every receipt that it renders, or only the latest if it has a capacity.
type Receipts struct {
	byOrder  map[int][]byte
	capacity int
	draft    []byte
}

func (r *Receipts) Remember(order int) {
	receipt := make([]byte, 128<<10)
	copy(receipt, r.draft)
	r.byOrder[order] = receipt
	if r.capacity > 0 {
		delete(r.byOrder, order-r.capacity)
	}
}

// layOut allocates far more than Remember does, and keeps none of it.
func (r *Receipts) layOut() { r.draft = bytes.Repeat([]byte("item"), 128<<10) }

func receipts(variant string) {
	r := &Receipts{byOrder: map[int][]byte{}}
	order := 0
	if variant == "bounded" {
		for r.capacity = 400; order < r.capacity; order++ {
			r.Remember(order)
		}
	}
	support.Workers(1, func() {
		time.Sleep(10 * time.Millisecond)
		r.layOut()
		r.Remember(order)
		order++
	})
	support.AwaitSteps(100)
}
