// Package support holds what every program owes the runner: it serves evidence, says when its state is reached, and
// never outlives the run.
package support

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

const lifetime = 3 * time.Minute

var (
	backend = flag.String("backend", "", "the address of the runner's backend")
	bare    = flag.Bool("bare", false, "start no timer, reader or listener: each hides a deadlock from the runtime")
)

// A Part starts some work in the given variant, and returns once that work has reached its state.
type Part func(variant string)

// Main plays the parts that the arguments name, as PART or PART:VARIANT, and prints "ready".
func Main(parts map[string]Part) {
	flag.Parse()
	if !*bare {
		time.AfterFunc(lifetime, func() { os.Exit(0) })
		go console()
		serveEvidence()
	}
	for _, argument := range flag.Args() {
		name, variant, _ := strings.Cut(argument, ":")
		part, known := parts[name]
		if !known {
			log.Fatalf("no part named %s", name)
		}
		part(variant)
	}
	fmt.Println("ready")
	select {}
}

func console() {
	io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

// Backend is the address of a peer that answers any request, as late as the scenario says.
func Backend() string { return *backend }

// Serve answers the runner's clients.
func Serve(handler http.HandlerFunc) { listen("port", handler) }

func listen(label string, handler http.Handler) {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Println(label, listener.Addr().(*net.TCPAddr).Port)
	go func() { Check(http.Serve(listener, handler)) }()
}

// Check ends the program on an error, so that a broken scenario cannot pass for a healthy one.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must is Check for a call with a result.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}
