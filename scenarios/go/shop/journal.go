package main

import (
	"os"
	"syscall"

	"example.com/scenarios/support"
)

// A Journal guards its file with flock, for which each writer waits on a thread of its own.
type Journal struct{ path string }

func (j *Journal) Append() {
	file := support.Must(os.Open(j.path))
	defer file.Close()
	support.Check(syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
}

func journal(string) {
	j := &Journal{"journal"}
	// A raw descriptor has no finalizer to release the lock.
	backup := support.Must(syscall.Open(j.path, syscall.O_CREAT|syscall.O_RDWR, 0o600))
	support.Check(syscall.Flock(backup, syscall.LOCK_EX))
	support.Arrivals(80, j.Append)
	support.AwaitInside(200, "Append")
}
