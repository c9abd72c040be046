//go:build withpools

package typedpools

import "cmp"

// Version is a priority that is ordered by its Compare method.
type Version struct{ Major, Minor int }

func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor))
}

// Job is a task whose priority is a field.
type Job struct {
	Name string
	Rank Version
}

// Fragile is a priority whose Compare can panic.
type Fragile struct {
	Rank     int
	Broken   bool // it cannot be compared at all
	Clashing bool // it cannot be compared with another that is clashing
}

func (f Fragile) Compare(other Fragile) int {
	if f.Broken || other.Broken || f.Clashing && other.Clashing && f != other {
		panic("incomparable")
	}
	return cmp.Compare(f.Rank, other.Rank)
}

// Page is a result that is large enough to be collected on its own.
type Page [4096]byte
