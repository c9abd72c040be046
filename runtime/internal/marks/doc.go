// Package marks reads the marks that pools.Permanent, pools.RetryAfter and pools.Throttled put on an error. It has no state.
package marks
