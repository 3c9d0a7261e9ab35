package main

import (
	"time"

	"example.com/scenarios/support"
)

func confirmLater(confirmed chan<- bool) {
	time.Sleep(time.Second)
	confirmed <- true
}

func placeOrder() {
	confirmed := make(chan bool)
	go confirmLater(confirmed)
	<-confirmed
}

// churn starts goroutines as fast as they end.
func churn(string) {
	support.Arrivals(300, placeOrder)
	support.AwaitSteps(100)
}
