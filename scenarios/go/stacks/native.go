//go:build !pure

package main

// void enter_go(void);
// void start_thread(void);
// #include <unistd.h>
import "C"

//export restInGo
func restInGo() { rest() }

func init() {
	shapes = append(shapes, func() {
		go func() { C.enter_go() }()
		go func() {
			for {
				C.pause()
			}
		}()
		C.start_thread()
	})
}
