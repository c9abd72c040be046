// Example sends made-up invoices through a durable queue to a generated pool, and serves the
// pool's metrics, until it is interrupted.
//
//	go -C contrib/example run .
//	curl http://127.0.0.1:2112/metrics
//
// It runs its own NATS server and logs the URL. With -url it joins that server or a real cluster
// instead, and shares the work with every other copy there:
//
//	go -C contrib/example run . -url nats://127.0.0.1:PORT -listen 127.0.0.1:2113 -every 0
package main
