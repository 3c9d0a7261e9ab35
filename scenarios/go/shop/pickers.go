package main

import (
	"time"

	"example.com/scenarios/support"
)

func pickOrders(orders <-chan time.Duration) {
	for walk := range orders {
		time.Sleep(walk)
	}
}

// pickers is a large fixed pool, nearly all of it idle.
func pickers(string) {
	orders := make(chan time.Duration)
	for i := 0; i < 2000; i++ {
		go pickOrders(orders)
	}
	go func() {
		for range time.Tick(50 * time.Millisecond) {
			orders <- 200 * time.Millisecond
		}
	}()
	support.AwaitInside(2000, "pickOrders(")
}
