package main

import (
	"os/exec"
	"runtime"
	"syscall"

	"example.com/scenarios/support"
)

// converter starts a child that should die with this process. The kernel ties Pdeathsig to the thread that forks, so
// the child also dies when any goroutine later exits while locked to that thread. The variant "kept" prevents it by
// keeping the thread to itself.
func converter(variant string) {
	started := make(chan struct{})
	go superviseConverter(variant == "kept", started)
	<-started
}

func superviseConverter(keepThread bool, started chan struct{}) {
	runtime.LockOSThread()
	if syscall.Gettid() == syscall.Getpid() {
		// The runtime never ends the main thread. Occupy it, so that the next try gets another.
		go superviseConverter(keepThread, started)
		<-started
		runtime.UnlockOSThread()
		return
	}
	child := exec.Command("sleep", "300")
	child.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	support.Check(child.Start())
	close(started)
	if keepThread {
		child.Wait()
	}
	runtime.UnlockOSThread()
}
