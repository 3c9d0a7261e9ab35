package main

import (
	"crypto/sha256"
	"sync"

	"example.com/scenarios/support"
)

// A Tally's lock is always wanted, and never held for more than microseconds.
type Tally struct {
	lock   sync.Mutex
	digest [sha256.Size]byte
}

func (t *Tally) Count() {
	t.lock.Lock()
	defer t.lock.Unlock()
	for i := 0; i < 20; i++ {
		t.digest = sha256.Sum256(t.digest[:])
	}
}

func tally(string) {
	support.Workers(16, (&Tally{}).Count)
	support.AwaitSteps(10000)
}
