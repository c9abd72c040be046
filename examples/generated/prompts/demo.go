package main

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	demoCapacity       = 32      // requests at a time
	demoQuota          = 200_000 // tokens in each minute
	demoMaxPromptBytes = 4096
)

// serveDemo serves a mock API on the loopback interface, until stop.
func serveDemo() (address string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: &demoAPI{quota: demoQuota}, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // The job would report an API that is gone.
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

// demoAPI answers a prompt with the same in capitals, in about 200 ms. Beyond its capacity it sends
// a bare 429, and beyond its quota one with Retry-After.
type demoAPI struct {
	quota        int64
	active       atomic.Int64
	minute, used atomic.Int64
}

func (api *demoAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(10 * time.Millisecond) // stands in for the network
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, demoMaxPromptBytes))
	if err != nil {
		w.WriteHeader(http.StatusRequestEntityTooLarge)
		return
	}
	if wait := api.secondsUntilQuota(); wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(wait))
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	defer api.active.Add(-1)
	if api.active.Add(1) > demoCapacity {
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	tokens := len(text)
	api.used.Add(int64(tokens))
	time.Sleep(100*time.Millisecond + rand.N(200*time.Millisecond))
	_ = json.NewEncoder(w).Encode(reply{Answer: strings.ToUpper(string(text)), Tokens: tokens})
}

// secondsUntilQuota returns 0 while this minute has tokens left.
func (api *demoAPI) secondsUntilQuota() int {
	now := time.Now()
	if minute := now.Unix() / 60; api.minute.Swap(minute) != minute {
		api.used.Store(0)
	}
	if api.used.Load() < api.quota {
		return 0
	}
	return 60 - now.Second()
}
