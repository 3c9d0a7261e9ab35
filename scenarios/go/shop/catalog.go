package main

import (
	"sync"
	"time"

	"example.com/scenarios/support"
)

// A Catalog's Search takes the read lock twice. A writer that arrives in between blocks the second, and waits for the
// first.
type Catalog struct {
	lock   sync.RWMutex
	prices map[string]int
}

func (c *Catalog) priceOf(item string) int {
	c.lock.RLock()
	defer c.lock.RUnlock()
	return c.prices[item]
}

func (c *Catalog) Search(item string) int {
	c.lock.RLock()
	defer c.lock.RUnlock()
	support.AwaitInside(1, "Reload(", "(*RWMutex).Lock")
	return c.priceOf(item)
}

func (c *Catalog) Reload() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.prices = map[string]int{"tea": 3}
}

func (c *Catalog) Browse() int {
	time.Sleep(50 * time.Millisecond)
	c.lock.RLock()
	defer c.lock.RUnlock()
	return len(c.prices)
}

func catalog(variant string) {
	c := &Catalog{}
	support.Workers(20, func() { c.Browse() })
	if variant == "fixed" {
		support.Arrivals(20, func() { c.priceOf("tea") })
		support.Arrivals(5, c.Reload)
		support.AwaitSteps(40)
		return
	}
	go c.Search("tea")
	support.AwaitInside(1, "Search(")
	go c.Reload()
	support.AwaitInside(21, "(*RWMutex).RLock")
}
