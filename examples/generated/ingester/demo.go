package main

import (
	"encoding/json"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// serveDemo serves a sink on the loopback interface, until stop. It fails its first request and
// every tenth after that, and refuses a record without an id.
func serveDemo() (address string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	var requests atomic.Int64
	sink := func(w http.ResponseWriter, r *http.Request) {
		var receipts []receipt
		for body := json.NewDecoder(r.Body); body.More(); {
			var text json.RawMessage
			if err := body.Decode(&text); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			receipts = append(receipts, demoReceipt(text))
		}
		if requests.Add(1)%10 == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_ = json.NewEncoder(w).Encode(receipts) // the client reports an answer that is cut short
	}
	server := &http.Server{Handler: http.HandlerFunc(sink), ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // The ingester would report a sink that is gone.
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

func demoReceipt(text []byte) receipt {
	var fields struct{ ID json.RawMessage }
	if json.Unmarshal(text, &fields) != nil || fields.ID == nil {
		return receipt{Status: http.StatusUnprocessableEntity, Error: "no id"}
	}
	return receipt{Status: http.StatusCreated}
}
