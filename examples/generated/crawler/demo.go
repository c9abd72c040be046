package main

import (
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// serveDemo serves a small site on the loopback interface, until stop.
func serveDemo() (address string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	site := http.NewServeMux()
	site.Handle("/{$}", linkingTo("/guide/", "/busy", "/flaky", "/old"))
	site.Handle("/guide/{$}", linkingTo("install", "use#top", "../"))
	site.Handle("/guide/{chapter}", linkingTo("./", "/"))
	site.Handle("/busy", failingOnce(http.StatusTooManyRequests, "1"))
	site.Handle("/flaky", failingOnce(http.StatusBadGateway, ""))
	site.Handle("/old", http.RedirectHandler("/guide/new", http.StatusMovedPermanently))

	server := &http.Server{Handler: site, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // The crawl would report a site that is gone.
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

func linkingTo(links ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		for _, link := range links {
			fmt.Fprintf(w, "<a href=\"%s\">more</a>\n", link)
		}
	}
}

func failingOnce(status int, retryAfter string) http.HandlerFunc {
	var failed atomic.Bool
	return func(w http.ResponseWriter, _ *http.Request) {
		if failed.Swap(true) {
			return
		}
		if retryAfter != "" {
			w.Header().Set("Retry-After", retryAfter)
		}
		w.WriteHeader(status)
	}
}
