package main

import (
	"io"
	"net/http"
	"time"

	"example.com/scenarios/support"
)

func showPage(w http.ResponseWriter, _ *http.Request) {
	time.Sleep(200 * time.Millisecond)
	io.WriteString(w, "ok")
	support.Step()
}

// awaitOffer is a long poll on a day without offers.
func awaitOffer(w http.ResponseWriter, r *http.Request) {
	select {
	case <-time.After(time.Hour):
		w.WriteHeader(http.StatusNoContent)
	case <-r.Context().Done():
	}
}

func storefront(variant string) {
	if variant == "polls" {
		support.Serve(awaitOffer)
		support.AwaitInside(1000, "awaitOffer(")
		return
	}
	support.Serve(showPage)
	support.AwaitInside(2000, "net/http.(*conn).serve(")
}
