// Labels draws shipping labels with a C library. It is a program of its own because cgo changes how the runtime
// starts threads, and turns off its deadlock detector.
package main

/*
#include <unistd.h>

static void rasterise(int millis) { usleep(millis * 1000); }
*/
import "C"

import "example.com/scenarios/support"

type Renderer struct{ limit support.Limit }

func (r *Renderer) DrawLabel() {
	r.limit.Enter()
	defer r.limit.Leave()
	C.rasterise(2000)
}

func labels(variant string) {
	renderer := &Renderer{support.LimitIf(variant == "bounded", 16)}
	support.Workers(400, renderer.DrawLabel)
	support.AwaitInside(400, "DrawLabel")
}

func main() { support.Main(map[string]support.Part{"labels": labels}) }
