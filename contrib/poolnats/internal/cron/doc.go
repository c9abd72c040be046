// Package cron checks a five-field cron line and translates it for nats-server, which takes six
// fields and gives one message for every mistake.
//
// It also has a copy of the server's search for the next slot, to refuse a line that the server would
// get wrong when the clocks change. It reads zone files, and never calls the server.
package cron
