package main

import (
	"runtime"
	"syscall"

	"example.com/scenarios/support"
)

// Each goroutine here goes round calls that leave their frames on its stack, so a stack that is read while it changes
// can look whole. It would show a call from a line that does not make it.
func restless(string) {
	there, back := make(chan int), make(chan int)
	go func() {
		for {
			hand(there)
			compute(50)
			await(back)
			compute(50)
		}
	}()
	go func() {
		for {
			await(there)
			compute(50)
			hand(back)
		}
	}()
	go func() {
		for {
			enterKernel()
			compute(300)
		}
	}()
	go func() {
		for {
			done := make(chan int)
			go grow(200, done)
			await(done)
		}
	}()
}

//go:noinline
func hand(to chan int) { to <- 1 }

//go:noinline
func await(from chan int) { <-from }

//go:noinline
func enterKernel() { syscall.Syscall(syscall.SYS_GETPPID, 0, 0, 0) }

//go:noinline
func compute(rounds int) (sum int) {
	for ; rounds > 0; rounds-- {
		sum += sum ^ rounds
	}
	return sum
}

//go:noinline
func grow(levels int, done chan int) {
	if levels > 0 {
		grow(levels-1, done)
		return
	}
	runtime.Gosched()
	hand(done)
}

func spin(string) {
	go func() {
		for {
			compute(1_000_000)
			support.Step()
		}
	}()
}
