// Package marks reads the marks that pools.Permanent and pools.RetryAfter put on an error. It has no state.
package marks
