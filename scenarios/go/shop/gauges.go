package main

import (
	"time"

	"example.com/scenarios/support"
)

// A Gauge reports an upload's progress. Stopping a ticker does not close its channel, so a range over it never ends.
type Gauge struct {
	ticker  *time.Ticker
	done    chan struct{}
	reports int
}

func (g *Gauge) reportProgress() {
	for range g.ticker.C {
		g.reports++
	}
}

func (g *Gauge) reportUntilDone() {
	for {
		select {
		case <-g.ticker.C:
			g.reports++
		case <-g.done:
			return
		}
	}
}

func gauges(variant string) {
	support.Arrivals(80, func() {
		gauge := &Gauge{ticker: time.NewTicker(30 * time.Millisecond), done: make(chan struct{})}
		if variant == "fixed" {
			go gauge.reportUntilDone()
		} else {
			go gauge.reportProgress()
		}
		time.Sleep(100 * time.Millisecond)
		gauge.ticker.Stop()
		close(gauge.done)
	})
	support.AwaitSteps(160)
}
