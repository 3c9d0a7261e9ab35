package main

import (
	"context"
	"time"

	"example.com/scenarios/support"
)

// A Cart renews its hold on the goods until its context is cancelled.
type Cart struct {
	cancel   context.CancelFunc
	renewals int
}

func OpenCart() *Cart {
	ctx, cancel := context.WithCancel(context.Background())
	cart := &Cart{cancel: cancel}
	go cart.renewHold(ctx)
	return cart
}

func (c *Cart) renewHold(ctx context.Context) {
	ticker := time.NewTicker(2 * time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			c.renewals++
		}
	}
}

func carts(variant string) {
	support.Arrivals(80, func() {
		cart := OpenCart()
		time.Sleep(100 * time.Millisecond)
		if variant == "fixed" {
			cart.cancel()
		}
	})
	support.AwaitSteps(160)
}
