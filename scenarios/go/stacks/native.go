//go:build !pure

package main

/*
#include <pthread.h>
#include <unistd.h>

void restInGo(void);

static void enter_go(void) { restInGo(); }

static void* run_thread(void* unused) {
  restInGo();
  return unused;
}

static void start_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_thread, NULL);
}
*/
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
