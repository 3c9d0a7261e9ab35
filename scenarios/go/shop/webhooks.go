package main

import (
	"net/http"

	"example.com/scenarios/support"
)

// A Notifier cares only for the status. A body that stays open keeps its connection's two goroutines.
type Notifier struct{ closes bool }

func (n *Notifier) Notify() {
	response := support.Must(http.Get(backendURL()))
	if n.closes {
		response.Body.Close()
	}
}

func webhooks(variant string) {
	support.Arrivals(40, (&Notifier{closes: variant == "fixed"}).Notify)
	support.AwaitSteps(80)
}
