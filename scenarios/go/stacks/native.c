//go:build !pure

#include <pthread.h>

#include "_cgo_export.h"

void enter_go(void) { restInGo(); }

static void* run_thread(void* unused) {
  restInGo();
  return unused;
}

void start_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_thread, NULL);
}
