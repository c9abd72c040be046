package main

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

const maxEventBytes = 64 << 10

// intake is the HTTP API, which puts events in the pool.
func intake(pool *deliveryPool) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /accounts/{account}/events", func(w http.ResponseWriter, r *http.Request) {
		data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxEventBytes))
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			http.Error(w, "the event is too large", http.StatusRequestEntityTooLarge)
			return
		}
		if err != nil || !json.Valid(data) {
			http.Error(w, "the event must be JSON", http.StatusBadRequest)
			return
		}
		// The delivery outlives the request: Execute passes on the context's values, but not its end.
		if err := pool.Execute(r.Context(), event{Account: r.PathValue("account"), Data: data}); err != nil {
			w.Header().Set("Retry-After", "1")
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		w.WriteHeader(http.StatusAccepted)
	})
	return mux
}
