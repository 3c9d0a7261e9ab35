package main

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"example.com/scenarios/support"
)

// A Ledger's Charge and Refund take the same two locks in opposite orders.
type Ledger struct {
	accounts, entries sync.Mutex
	balance           int
	halfway           chan struct{} // if not nil, makes a charge and a refund meet with one lock each
	requests          atomic.Int64
}

func (l *Ledger) Charge(amount int) {
	l.accounts.Lock()
	defer l.accounts.Unlock()
	if l.halfway != nil {
		l.halfway <- struct{}{}
	}
	l.entries.Lock()
	defer l.entries.Unlock()
	l.balance += amount
}

func (l *Ledger) Refund(amount int) {
	l.entries.Lock()
	defer l.entries.Unlock()
	<-l.halfway
	l.accounts.Lock()
	defer l.accounts.Unlock()
	l.balance -= amount
}

func (l *Ledger) Statement() int {
	l.accounts.Lock()
	defer l.accounts.Unlock()
	return l.balance
}

func ledger(variant string) {
	l := &Ledger{halfway: make(chan struct{})}
	refund := l.Refund
	if variant == "fixed" {
		l.halfway = nil
		refund = func(amount int) { l.Charge(-amount) }
	}
	support.Serve(func(http.ResponseWriter, *http.Request) {
		time.Sleep(200 * time.Millisecond)
		switch l.requests.Add(1) % 100 {
		case 1:
			l.Charge(5)
		case 2:
			refund(5)
		default:
			l.Statement()
		}
		support.Step()
	})
	if variant == "fixed" {
		support.AwaitSteps(30)
	} else {
		support.AwaitInside(30, "(*Ledger)", "(*Mutex).Lock")
	}
}
