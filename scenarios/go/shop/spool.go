package main

import (
	"os"
	"runtime/debug"
	"strconv"
	"syscall"

	"example.com/scenarios/support"
)

// A Spool takes in files from a FIFO. Opening it blocks a thread until a supplier writes, and none does.
type Spool struct{ path string }

func (s *Spool) Collect() {
	support.Must(os.Open(s.path)).Close()
}

// The variant is a limit on threads, which the arrivals then run into.
func spool(variant string) {
	s := &Spool{"deliveries"}
	support.Check(syscall.Mkfifo(s.path, 0o600))
	if variant != "" {
		debug.SetMaxThreads(support.Must(strconv.Atoi(variant)))
	}
	support.Arrivals(200, s.Collect)
	support.AwaitInside(400, "Collect")
}
