package main

import (
	"errors"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// startEmbedded runs a server on loopback, with its files in a folder that stop removes.
func startEmbedded() (url string, stop func() error, err error) {
	dir, err := os.MkdirTemp("", "poolgen-example-")
	if err != nil {
		return "", nil, err
	}
	s, err := server.NewServer(&server.Options{
		Host:      "127.0.0.1",
		Port:      server.RANDOM_PORT,
		JetStream: true,
		StoreDir:  dir,
		NoSigs:    true, // main handles the signals
	})
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	stop = func() error {
		s.Shutdown()
		s.WaitForShutdown()
		return os.RemoveAll(dir)
	}
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		return "", nil, errors.Join(errors.New("the embedded server did not start"), stop())
	}
	return s.ClientURL(), stop, nil
}
