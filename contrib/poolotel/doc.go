// Package poolotel reports generated pools to OpenTelemetry. [Register] reports a pool's
// statistics as metrics, and a [Tracer] reports each run of a task as a span.
//
// For metrics it calls only a pool's Name and Stats. For spans it never sees the pool: the user's
// hooks call it. It uses the providers that it is given, and starts no goroutine.
package poolotel
