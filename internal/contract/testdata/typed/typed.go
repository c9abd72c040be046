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

type page [4096]byte
