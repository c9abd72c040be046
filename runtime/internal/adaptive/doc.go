// Package adaptive decides how many runs a pool may have under way. It looks for the least
// concurrency that gives the most successes a second.
//
// It has no lock, goroutine, timer or randomness. Its owner reports each run as it ends, and reads
// the limit afterwards.
//
// The controller measures the runs at one limit, which make a window, and then chooses the next
// limit. The cost of a window is the run time that it spent for each task that succeeded. While the
// limit is in full use, the successes a second are the limit divided by that cost. Working from the
// cost means that a gap in time, such as a pause, does not look like a loss of throughput.
//
// It begins by doubling the limit for as long as the cost stays near what it was. From then on it
// takes small steps: up if the higher of the last two limits was worth it, and otherwise down. It
// keeps no lasting baseline of run time, since tasks and backends change. It doubles again when the
// limit is likely to be far too low. Overload and a missed latency target lower the limit without
// waiting for the end of the window.
package adaptive
