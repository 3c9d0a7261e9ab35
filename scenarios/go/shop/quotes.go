package main

import (
	"time"

	"example.com/scenarios/support"
)

// A Carrier prices a delivery more slowly than its callers will wait.
type Carrier struct{ buffer int }

func (c *Carrier) askPrice(answer chan<- int) {
	time.Sleep(40 * time.Millisecond)
	answer <- 499
}

func (c *Carrier) Quote() {
	answer := make(chan int, c.buffer)
	go c.askPrice(answer)
	select {
	case <-answer:
	case <-time.After(5 * time.Millisecond):
	}
}

func quotes(variant string) {
	carrier := &Carrier{}
	if variant == "fixed" {
		carrier.buffer = 1
	}
	support.Arrivals(80, carrier.Quote)
	support.AwaitSteps(160)
}
