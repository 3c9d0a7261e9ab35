package main

import (
	"context"

	"example.com/scenarios/support"
)

// A Shelf has a goroutine for as long as it is in the shop. Its price hardly ever changes.
type Shelf struct {
	changes chan int
	price   int
}

func (s *Shelf) followPrice(ctx context.Context) {
	for {
		select {
		case s.price = <-s.changes:
		case <-ctx.Done():
			return
		}
	}
}

// Keeps the watchers reachable, as a real server's shutdown path does.
var closeShop context.CancelFunc

func watchers(string) {
	var open context.Context
	open, closeShop = context.WithCancel(context.Background())
	for i := 0; i < 3000; i++ {
		go (&Shelf{changes: make(chan int)}).followPrice(open)
	}
	support.AwaitInside(3000, "followPrice(")
}
