package main

import (
	"net/netip"
	"syscall"
	"time"

	"example.com/scenarios/support"
)

// Scales asks a device for a parcel's weight over a blocking socket, which the netpoller knows nothing of.
type Scales struct{ limit support.Limit }

func (s *Scales) Weigh() {
	s.limit.Enter()
	defer s.limit.Leave()
	device := netip.MustParseAddrPort(support.Backend())
	socket := support.Must(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0))
	defer syscall.Close(socket)
	support.Check(syscall.Connect(socket, &syscall.SockaddrInet4{Addr: device.Addr().As4(), Port: int(device.Port())}))
	support.Must(syscall.Write(socket, []byte(request)))
	support.Must(syscall.Read(socket, make([]byte, 64)))
}

func (s *Scales) WeighPolled() { support.Must(exchange(time.Time{})) }

func scales(variant string) {
	s := &Scales{support.LimitIf(variant == "bounded", 16)}
	callers, weigh := 300, s.Weigh
	switch variant {
	case "few":
		callers = 16
	case "polled":
		weigh = s.WeighPolled
	}
	support.Workers(callers, weigh)
	support.AwaitInside(callers, "Weigh")
}
