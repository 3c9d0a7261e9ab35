package main

import (
	"os"
	"time"

	"example.com/scenarios/support"
)

// A Till asks the bank over TCP, with no deadline unless it has patience.
type Till struct{ patience time.Duration }

func (t *Till) RequestPayment() {
	var deadline time.Time
	if t.patience > 0 {
		deadline = time.Now().Add(t.patience)
	}
	if _, err := exchange(deadline); !os.IsTimeout(err) {
		support.Check(err)
	}
}

func tills(variant string) {
	till := &Till{}
	if variant == "deadline" {
		till.patience = time.Second
	}
	support.Workers(20, func() { onNewGoroutine(till.RequestPayment) })
	support.AwaitInside(20, "RequestPayment(", "IO wait")
}
