package main

import (
	"sync"
	"time"

	"example.com/scenarios/support"
)

// An Importer parses feeds side by side and waits for them all, one import at a time.
type Importer struct {
	lock      sync.Mutex
	buffer    int  // with too little, the parsers wait for a receiver that waits for them
	skipsDone bool // the parser of an empty feed returns without Done
	imported  int
}

func (i *Importer) parseFeed(feed string, sizes chan<- int, parsed *sync.WaitGroup) {
	if feed == "" && i.skipsDone {
		return
	}
	defer parsed.Done()
	time.Sleep(20 * time.Millisecond)
	sizes <- len(feed)
}

func (i *Importer) ImportFeeds() {
	i.lock.Lock()
	defer i.lock.Unlock()
	sizes := make(chan int, i.buffer)
	var parsed sync.WaitGroup
	for _, feed := range []string{"tea", "", "coffee", "cocoa"} {
		parsed.Add(1)
		go i.parseFeed(feed, sizes, &parsed)
	}
	parsed.Wait()
	close(sizes)
	for size := range sizes {
		i.imported += size
	}
}

func (i *Importer) Progress() int {
	time.Sleep(100 * time.Millisecond)
	i.lock.Lock()
	defer i.lock.Unlock()
	return i.imported
}

func imports(variant string) {
	importer := &Importer{buffer: 4, skipsDone: variant == "skips"}
	switch variant {
	case "alone":
		(&Importer{}).ImportFeeds()
	case "unbuffered":
		go (&Importer{}).ImportFeeds()
		support.AwaitInside(4, "parseFeed(", "chan send")
	case "skips":
		go importer.ImportFeeds()
		support.Workers(12, func() { importer.Progress() })
		support.AwaitInside(12, "Progress(", "(*Mutex).Lock")
	default:
		support.Arrivals(2, importer.ImportFeeds)
		support.Workers(12, func() { importer.Progress() })
		support.AwaitSteps(40)
	}
}
