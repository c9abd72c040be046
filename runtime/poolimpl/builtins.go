package poolimpl

// Len stands in for len in a package that declares its own.
func Len[E any](s []E) int { return len(s) }

// Delete stands in for delete in a package that declares its own.
func Delete[K comparable, V any](m map[K]V, key K) { delete(m, key) }
