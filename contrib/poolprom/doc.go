// Package poolprom reports the statistics of generated pools to Prometheus.
//
// It calls only a pool's Name and Stats, and starts no goroutine: each scrape takes a snapshot.
// It adds collectors only to the registry that [Register] is given.
package poolprom
