// Takes and holds what each line of its input asks for, such as `threads 20`, and answers when it has.
package main

import (
	"fmt"
	"runtime"
)

func main() {
	var what string
	var count int
	never := make(chan struct{})
	fmt.Println("ready")
	for {
		if _, err := fmt.Scan(&what, &count); err != nil || what != "threads" {
			return
		}
		locked := make(chan struct{})
		for ; count > 0; count-- {
			go func() {
				runtime.LockOSThread()
				locked <- struct{}{}
				<-never
			}()
			<-locked
		}
		fmt.Println("done")
	}
}
