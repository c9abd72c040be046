package pools

// Timings says how long a pool's tasks have waited and run.
type Timings struct{}
