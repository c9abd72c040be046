package main

import (
	"bytes"
	"slices"
)

// shortRun is the most lines that one worker sorts alone.
const shortRun = 2048

// run is lines to sort in place, with as much room again to merge in.
type run struct{ lines, scratch [][]byte }

func mergeSort(s *sortScope, r run) {
	if len(r.lines) <= shortRun {
		slices.SortFunc(r.lines, bytes.Compare)
		return
	}
	half := len(r.lines) / 2
	s.Both(run{r.lines[:half], r.scratch[:half]}, run{r.lines[half:], r.scratch[half:]})

	// With the lower half moved aside, the output never catches up with the upper.
	left, right, merged := append(r.scratch[:0], r.lines[:half]...), r.lines[half:], r.lines[:0]
	for len(left) > 0 {
		if len(right) > 0 && bytes.Compare(right[0], left[0]) < 0 {
			merged, right = append(merged, right[0]), right[1:]
		} else {
			merged, left = append(merged, left[0]), left[1:]
		}
	}
}
