package poolimpl

// Len stands in for len in a package that declares its own.
func Len[E any](s []E) int { return len(s) }

// Delete stands in for delete in a package that declares its own.
func Delete[K comparable, V any](m map[K]V, key K) { delete(m, key) }

// Bit returns 1 for true and 0 for false, which the compiler does without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
