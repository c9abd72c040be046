// Package ratesplit divides the rate of a pool among all the workers of a queue. They learn of each
// other from heartbeats that are plain NATS messages, which no election holds up.
//
// The burst is divided among all workers, since each may have saved up its part. The rate is divided
// only among those that are busy, which means that they spend tokens or have yet to regain some.
//
// The package touches one subject and the pool's share of the rate, and stores nothing on the server.
package ratesplit
