// Stacks holds goroutines in every shape that a traceback can have, to compare a live capture with Go's own dump.
package main

import "example.com/scenarios/support"

// Files that need C or a later Go add to these.
var shapes = []func(){waits, locks, calls, panics, callbacks, depths}

func main() {
	support.Main(map[string]support.Part{"shapes": showShapes, "restless": restless, "spin": spin, "crowd": crowd})
}

func showShapes(string) {
	for _, start := range shapes {
		start()
	}
}
