// Package intake gets a queue's messages from the server for one call of Consume, and tells the
// server their outcomes.
//
//	server -> Puller -> Source -> Tracker -> the caller's goroutines -> Handle -> server
//
// A [Session] holds what these parts share. A [Puller] keeps one request open with a consumer. A
// [Source] says how much to ask for, and adds each message to the [Tracker] once it may start. The
// caller takes it from there when the pool has a free slot, and reports its outcome to its [Handle].
//
// The source of a queue without keys is here, and package keyorder has the other. This package
// touches only the consumers of the task stream. It never decodes a task, and knows nothing of
// pools, dead letters or the queue's other streams.
package intake
