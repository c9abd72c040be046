//go:build withpools

package adaptive

// ignoreError keeps refusals out of the log. The trial counts them.
func ignoreError(int, error) {}
