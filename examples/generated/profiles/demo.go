package main

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	demoUsers      = 10_000
	demoLoadTime   = 10 * time.Millisecond
	demoRenderTime = 100 * time.Millisecond // the mean; a page takes from half of this to half as long again
	demoRenderers  = 32
)

// serveDemo serves a mock backend on the loopback interface, until stop.
func serveDemo() (address string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: demoBackend(), ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // The service would report a backend that is gone.
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

// demoBackend never refuses a page. Beyond its capacity it queues them, and so only gets slower.
func demoBackend() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /users", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(demoLoadTime)
		found := map[int64]user{}
		for _, text := range r.URL.Query()["id"] {
			if id, err := strconv.ParseInt(text, 10, 64); err == nil && id >= 1 && id <= demoUsers {
				found[id] = user{Name: "User " + text}
			}
		}
		_ = json.NewEncoder(w).Encode(found)
	})
	busy := make(chan struct{}, demoRenderers)
	mux.HandleFunc("GET /render", func(w http.ResponseWriter, r *http.Request) {
		busy <- struct{}{}
		time.Sleep(demoRenderTime/2 + rand.N(demoRenderTime))
		<-busy
		fmt.Fprintf(w, "<h1>%s</h1>\n", html.EscapeString(r.FormValue("name")))
	})
	return mux
}
