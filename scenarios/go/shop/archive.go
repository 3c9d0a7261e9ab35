package main

import (
	"runtime"
	"sync"
	"syscall"
	"time"

	"example.com/scenarios/support"
)

const volumes = 600

// An Archive reads all its volumes in one burst from a slow device, for which a blocking pipe stands in.
type Archive struct {
	device [2]int
	limit  support.Limit
	retire bool // end each reader's thread with its goroutine
}

func (a *Archive) readVolume(done *sync.WaitGroup) {
	defer done.Done()
	a.limit.Enter()
	defer a.limit.Leave()
	if a.retire {
		runtime.LockOSThread()
	}
	support.Must(syscall.Read(a.device[0], make([]byte, 1)))
}

func (a *Archive) Restore() {
	var done sync.WaitGroup
	done.Add(volumes)
	for i := 0; i < volumes; i++ {
		go a.readVolume(&done)
	}
	support.AwaitInside(volumes, "readVolume(")
	time.Sleep(500 * time.Millisecond) // long enough for the runner to see the peak
	support.Must(syscall.Write(a.device[1], make([]byte, volumes)))
	done.Wait()
}

func archive(variant string) {
	a := &Archive{limit: support.LimitIf(variant == "bounded", 16), retire: variant == "retire"}
	support.Check(syscall.Pipe2(a.device[:], syscall.O_CLOEXEC))
	a.Restore()
	time.Sleep(500 * time.Millisecond) // retired threads end after their goroutines
}
