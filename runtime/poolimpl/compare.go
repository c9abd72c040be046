package poolimpl

// Compare orders two priorities by their own method. It runs under a pool's lock and in the
// middle of a change to its queue, which a panic must not cut short: that counts as a tie.
func Compare[K interface{ Compare(K) int }](a, b K) int {
	defer func() { _ = recover() }()
	return a.Compare(b)
}
