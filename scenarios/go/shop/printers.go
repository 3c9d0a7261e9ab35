package main

import (
	"runtime"
	"time"

	"example.com/scenarios/support"
)

// A Printer's driver must be called from one thread, which it holds until its jobs are closed.
type Printer struct{ jobs chan string }

func OpenPrinter() *Printer {
	printer := &Printer{make(chan string)}
	go printer.driveDevice()
	return printer
}

func (p *Printer) driveDevice() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for range p.jobs {
		time.Sleep(10 * time.Millisecond)
	}
}

func printers(variant string) {
	if variant == "shared" {
		for i := 0; i < 32; i++ {
			printer := OpenPrinter()
			support.Arrivals(2, func() { printer.jobs <- "receipt" })
		}
	} else {
		support.Arrivals(50, func() {
			printer := OpenPrinter()
			printer.jobs <- "receipt"
			if variant == "fixed" {
				close(printer.jobs)
			}
		})
	}
	support.AwaitSteps(100)
}
