package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestServesAtThePrintedURLUntilInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, out := io.Pipe()
	served := make(chan error, 1)
	go func() {
		err := serve(ctx, "127.0.0.1:0", 0, out)
		out.CloseWithError(err)
		served <- err
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}

	response, err := http.Get(strings.TrimSpace(line))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil || !strings.Contains(string(body), "thumbnails") {
		t.Errorf("got %q, %v; want a list of the pools", body, err)
	}

	interrupt()
	if err := <-served; err != nil {
		t.Errorf("serve returned %v after the interrupt", err)
	}
}

func TestTakenAddressNamesTheFlag(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = taken.Close() }()

	err = serve(t.Context(), taken.Addr().String(), 0, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "-addr") {
		t.Errorf("got %v, want an error that suggests -addr", err)
	}
}
