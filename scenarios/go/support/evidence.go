package support

import (
	"fmt"
	"net/http"
	_ "net/http/pprof" // registers /debug/pprof
	"os"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"strings"
	"syscall"
	"time"
)

var started = time.Now()

func serveEvidence() {
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(int(100 * time.Microsecond))
	http.HandleFunc("/metrics", writePrometheus)
	http.HandleFunc("/debug/metrics", writeRuntimeMetrics)
	listen("evidence", http.DefaultServeMux)
}

// writePrometheus uses the names and sources of the Prometheus client's default collectors.
func writePrometheus(w http.ResponseWriter, _ *http.Request) {
	write := func(name, help string, value float64) {
		family, _, _ := strings.Cut(name, "{")
		kind := "gauge"
		if strings.HasSuffix(family, "_total") {
			kind = "counter"
		}
		fmt.Fprintf(w, "# HELP %s %s\n# TYPE %s %s\n%s %g\n", family, help, family, kind, name, value)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var usage syscall.Rusage
	Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	var files syscall.Rlimit
	Check(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files))
	var virtualPages, residentPages int
	Must(fmt.Sscan(string(Must(os.ReadFile("/proc/self/statm"))), &virtualPages, &residentPages))

	write("go_goroutines", "Live goroutines.", float64(runtime.NumGoroutine()))
	write(fmt.Sprintf("go_info{version=%q}", runtime.Version()), "The toolchain.", 1)
	write("go_memstats_alloc_bytes_total", "Bytes ever allocated.", float64(memory.TotalAlloc))
	write("go_memstats_heap_alloc_bytes", "Bytes in heap objects.", float64(memory.HeapAlloc))
	write("go_memstats_heap_inuse_bytes", "Bytes in heap spans with objects.", float64(memory.HeapInuse))
	write("go_memstats_heap_objects", "Heap objects.", float64(memory.HeapObjects))
	write("go_memstats_last_gc_time_seconds", "When the last collection ended.", float64(memory.LastGC)/1e9)
	write("go_memstats_next_gc_bytes", "The heap goal.", float64(memory.NextGC))
	write("go_memstats_stack_inuse_bytes", "Bytes in stacks.", float64(memory.StackInuse))
	write("go_memstats_sys_bytes", "Bytes mapped by the runtime.", float64(memory.Sys))
	write("go_threads", "Threads in the threadcreate profile.", float64(pprof.Lookup("threadcreate").Count()))
	write("process_cpu_seconds_total", "User and system time.", float64(usage.Utime.Nano()+usage.Stime.Nano())/1e9)
	write("process_max_fds", "The limit on descriptors.", float64(files.Cur))
	write("process_open_fds", "Open descriptors.", float64(len(Must(os.ReadDir("/proc/self/fd")))))
	write("process_resident_memory_bytes", "Resident memory.", float64(residentPages*os.Getpagesize()))
	write("process_start_time_seconds", "When the process started.", float64(started.UnixMilli())/1e3)
	write("process_virtual_memory_bytes", "Mapped memory.", float64(virtualPages*os.Getpagesize()))
	write("shop_steps_total", "Finished units of work.", float64(steps.Load()))
}

// writeRuntimeMetrics leaves out the histograms.
func writeRuntimeMetrics(w http.ResponseWriter, _ *http.Request) {
	var samples []metrics.Sample
	for _, description := range metrics.All() {
		samples = append(samples, metrics.Sample{Name: description.Name})
	}
	metrics.Read(samples)
	for _, sample := range samples {
		switch sample.Value.Kind() {
		case metrics.KindUint64:
			fmt.Fprintln(w, sample.Name, sample.Value.Uint64())
		case metrics.KindFloat64:
			fmt.Fprintln(w, sample.Name, sample.Value.Float64())
		}
	}
}
