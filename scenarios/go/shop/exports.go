package main

import (
	"fmt"
	"io"

	"example.com/scenarios/support"
)

// An Exporter hands rows to a writer, which ends only when their channel is closed.
type Exporter struct{ closes bool }

func writeRows(rows <-chan int) {
	for row := range rows {
		fmt.Fprintln(io.Discard, row)
	}
}

func (e *Exporter) Export() {
	rows := make(chan int)
	go writeRows(rows)
	for row := 0; row < 3; row++ {
		rows <- row
	}
	if e.closes {
		close(rows)
	}
}

func exports(variant string) {
	support.Arrivals(80, (&Exporter{closes: variant == "fixed"}).Export)
	support.AwaitSteps(160)
}
