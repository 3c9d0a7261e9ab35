package main

import (
	"net"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"example.com/scenarios/support"
)

var never = make(chan int)

//go:noinline
func rest() { <-never }

func waits() {
	var nothing chan int
	var group sync.WaitGroup
	group.Add(1)
	signal := sync.NewCond(new(sync.Mutex))
	listener := support.Must(net.Listen("tcp", "127.0.0.1:0"))
	go rest()
	go group.Wait()
	go time.Sleep(time.Hour)
	go listener.Accept()
	go func() { make(chan int) <- 1 }()
	go func() { <-nothing }()
	go func() { select {} }()
	go func() {
		select {
		case <-never:
		case <-time.After(time.Hour):
		}
	}()
	go func() {
		signal.L.Lock()
		signal.Wait()
	}()
	go func() {
		runtime.LockOSThread()
		rest()
	}()
	go readEmptyPipe()
}

func readEmptyPipe() {
	var pipe [2]int
	support.Check(syscall.Pipe(pipe[:]))
	for {
		syscall.Read(pipe[0], make([]byte, 1))
	}
}

type Vault struct {
	door    sync.Mutex
	shelves sync.RWMutex
	opened  uint64
}

// Open has a secret among its arguments, which no capture from memory may show.
//
//go:noinline
func (v *Vault) Open(combination uint64) {
	v.door.Lock()
	v.opened = combination
}

func locks() {
	vault := new(Vault)
	vault.door.Lock()
	vault.shelves.RLock()
	go vault.Open(0x5ec2e7c0de)
	go vault.shelves.Lock()
	for vault.shelves.TryRLock() {
		vault.shelves.RUnlock()
		runtime.Gosched()
	}
	go vault.shelves.RLock()
}

type Box[T any] struct{ content T }

//go:noinline
func (b *Box[T]) Keep(content T) {
	rest()
	b.content = content
}

type Parcel struct{ weight, size int }

func (p Parcel) Wait() { outer() }

func outer() { inner() }
func inner() { rest() }

var waiter interface{ Wait() } = &Parcel{}

func calls() {
	bound := Parcel{}.Wait
	go outer()
	go new(Box[string]).Keep("")
	go waiter.Wait()
	go func() { bound() }()
}

var missing *Parcel

func panics() {
	go func() {
		defer rest()
		panic("held up")
	}()
	go func() {
		defer rest()
		missing.weight++
	}()
	go func() {
		defer rest()
		runtime.Goexit()
	}()
}

func callbacks() {
	time.AfterFunc(0, rest)
	runtime.SetFinalizer(new(Vault), func(*Vault) { rest() })
	runtime.GC()
}

//go:noinline
func descend(levels int) {
	if levels == 0 {
		rest()
	}
	descend(levels - 1)
}

func depths() {
	go descend(70)
	go descend(500)
	go descend(100_000)
}

// The variant is the number of goroutines.
func crowd(variant string) {
	for count := support.Must(strconv.Atoi(variant)); count > 0; count-- {
		go new(Box[int]).Keep(count)
	}
}
