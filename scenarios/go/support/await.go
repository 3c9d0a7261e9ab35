package support

import (
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"time"
)

var steps atomic.Int64

// Step counts one finished unit of work.
func Step() { steps.Add(1) }

// AwaitSteps returns when this many more units of work are finished.
func AwaitSteps(count int) {
	goal := steps.Load() + int64(count)
	await(func() bool { return steps.Load() >= goal })
}

// AwaitInside returns when the stacks of this many goroutines each hold all the given texts.
func AwaitInside(count int, texts ...string) {
	await(func() bool { return inside(texts) >= count })
}

func await(reached func() bool) {
	for !reached() {
		time.Sleep(100 * time.Millisecond)
	}
}

func inside(texts []string) (count int) {
	var dump strings.Builder
	Check(pprof.Lookup("goroutine").WriteTo(&dump, 2))
	for _, stack := range strings.Split(dump.String(), "\n\n") {
		if holdsAll(stack, texts) {
			count++
		}
	}
	return count
}

func holdsAll(stack string, texts []string) bool {
	for _, text := range texts {
		if !strings.Contains(stack, text) {
			return false
		}
	}
	return true
}
