package main

import "testing"

// This test hangs on purpose: its timeout is the evidence of a scenario.
func TestTwoMessages(t *testing.T) {
	o := OpenOutbox()
	o.Publish("paid", "packed")
	if backlog := o.Backlog(); backlog > 2 {
		t.Errorf("the backlog is %d", backlog)
	}
}
