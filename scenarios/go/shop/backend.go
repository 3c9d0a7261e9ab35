package main

import (
	"io"
	"net"
	"net/http"
	"time"

	"example.com/scenarios/support"
)

const request = "GET / HTTP/1.0\r\n\r\n"

func backendURL() string { return "http://" + support.Backend() + "/" }

// fetch makes one HTTP call to the backend.
func fetch(client *http.Client) ([]byte, error) {
	response, err := client.Get(backendURL())
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// exchange makes one TCP call to the backend. The zero time means no deadline.
func exchange(deadline time.Time) ([]byte, error) {
	conn := support.Must(net.Dial("tcp", support.Backend()))
	defer conn.Close()
	support.Must(io.WriteString(conn, request))
	support.Check(conn.SetReadDeadline(deadline))
	return io.ReadAll(conn)
}
