// Package typed has pools whose keys, priorities, results or defaults are what is tested.
package typed

import "cmp"

type version struct{ major, minor int }

func (v version) Compare(other version) int {
	return cmp.Or(cmp.Compare(v.major, other.major), cmp.Compare(v.minor, other.minor))
}

type job struct {
	name string
	rank version
}

// fragile is a priority whose Compare can panic.
type fragile struct {
	rank     int
	broken   bool // it cannot be compared at all
	clashing bool // it cannot be compared with another that is clashing
}

func (f fragile) Compare(other fragile) int {
	if f.broken || other.broken || f.clashing && other.clashing && f != other {
		panic("incomparable")
	}
	return cmp.Compare(f.rank, other.rank)
}

type page [4096]byte
