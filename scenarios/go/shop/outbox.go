package main

import (
	"sync"
	"time"

	"example.com/scenarios/support"
)

// An Outbox's Publish sends while it holds the lock that the only receiver needs before it receives again.
type Outbox struct {
	lock     sync.Mutex
	messages chan string
	pending  int
}

func OpenOutbox() *Outbox {
	o := &Outbox{messages: make(chan string)}
	go o.deliver()
	return o
}

func (o *Outbox) Publish(messages ...string) {
	o.lock.Lock()
	defer o.lock.Unlock()
	for _, message := range messages {
		o.pending++
		o.messages <- message
	}
}

func (o *Outbox) PublishUnlocked(messages ...string) {
	o.adjust(len(messages))
	for _, message := range messages {
		o.messages <- message
	}
}

func (o *Outbox) deliver() {
	for range o.messages {
		o.adjust(-1)
	}
}

func (o *Outbox) adjust(change int) {
	o.lock.Lock()
	defer o.lock.Unlock()
	o.pending += change
}

func (o *Outbox) Backlog() int {
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.pending
}

func outbox(variant string) {
	o := OpenOutbox()
	support.Workers(12, func() {
		time.Sleep(50 * time.Millisecond)
		o.Backlog()
	})
	if variant == "fixed" {
		support.Arrivals(20, func() { o.PublishUnlocked("paid", "packed") })
		support.AwaitSteps(40)
		return
	}
	go o.Publish("paid", "packed")
	support.AwaitInside(13, "(*Outbox)", "(*Mutex).Lock")
}
