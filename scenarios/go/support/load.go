package support

import "time"

// Workers starts goroutines that each do the job again and again. Every return is a step.
func Workers(count int, job func()) {
	for i := 0; i < count; i++ {
		go func() {
			for {
				job()
				Step()
			}
		}()
	}
}

// Arrivals does the job at a steady rate, each time on a new goroutine, as a server does. Every return is a step.
func Arrivals(perSecond int, job func()) {
	go func() {
		for range time.Tick(time.Second / time.Duration(perSecond)) {
			go func() {
				job()
				Step()
			}()
		}
	}()
}

// A Limit bounds how many goroutines are between Enter and Leave. A nil Limit admits them all.
type Limit chan struct{}

// LimitIf gives a Limit of this size, or none.
func LimitIf(wanted bool, size int) Limit {
	if !wanted {
		return nil
	}
	return make(Limit, size)
}

func (l Limit) Enter() {
	if l != nil {
		l <- struct{}{}
	}
}

func (l Limit) Leave() {
	if l != nil {
		<-l
	}
}
