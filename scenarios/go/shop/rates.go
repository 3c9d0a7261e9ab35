package main

import (
	"net/http"
	"sync"
	"time"

	"example.com/scenarios/support"
)

// Rates refreshes an exchange rate slowly, and with its lock held.
type Rates struct {
	lock    sync.Mutex
	rate    int
	refresh func() int
}

func downloadRate() int { return len(support.Must(fetch(http.DefaultClient))) }

func backOff() int {
	time.Sleep(200 * time.Millisecond)
	return 1
}

func (r *Rates) Convert() {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.rate = r.refresh()
}

func (r *Rates) ConvertUnlocked() {
	rate := r.refresh()
	r.lock.Lock()
	defer r.lock.Unlock()
	r.rate = rate
}

func rates(variant string) {
	r := &Rates{refresh: downloadRate}
	convert := r.Convert
	switch variant {
	case "sleeps":
		r.refresh = backOff
	case "fixed":
		convert = r.ConvertUnlocked
	}
	support.Workers(40, func() { onNewGoroutine(convert) })
	support.AwaitSteps(5)
}
