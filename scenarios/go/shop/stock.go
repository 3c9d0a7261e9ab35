package main

import (
	"net/http"
	"os"
	"time"

	"example.com/scenarios/support"
)

// A StockClient has no timeout unless it is given one.
type StockClient struct{ client http.Client }

func (s *StockClient) FetchLevel() {
	if _, err := fetch(&s.client); !os.IsTimeout(err) {
		support.Check(err)
	}
}

// WatchChanges is a long poll: the backend answers only when something has changed.
func (s *StockClient) WatchChanges() { support.Must(fetch(&s.client)) }

func stock(variant string) {
	s := &StockClient{}
	callers := 20
	switch variant {
	case "arrivals":
		support.Arrivals(20, s.FetchLevel)
	case "watch":
		callers = 4
		support.Workers(callers, s.WatchChanges)
	case "timeout":
		s.client.Timeout = time.Second
		fallthrough
	default:
		support.Workers(callers, s.FetchLevel)
	}
	support.AwaitInside(callers, "(*StockClient)", "roundTrip")
}
