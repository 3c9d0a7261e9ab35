package main

// onNewGoroutine runs the job as a server runs a request, so that progress shows as new goroutine ids.
func onNewGoroutine(job func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		job()
	}()
	<-done
}
