package spec

import (
	"math/big"
	"slices"
)

// countUnits holds what may follow the number of a count.
var countUnits = map[string]int64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "Ki": 1 << 10, "Mi": 1 << 20}

// parseCount reads a number with one of countUnits, such as 10k. It may have a fraction.
func parseCount(s string, general flaw) (*big.Rat, flaw) {
	number, unit := cutNumber(s)
	switch {
	case thousandsPoint.MatchString(s):
		return nil, mayBeThousands
	case number != nil && unit == "m":
		return nil, ", whose m may mean thousandths, minutes or millions; write the number in full"
	case number == nil || countUnits[unit] == 0:
		return nil, general
	}
	return times(number, countUnits[unit]), ""
}

// sizeRange says which sizes a key takes besides the positive numbers.
type sizeRange struct {
	zero, auto, unbounded bool
}

func (sr sizeRange) String() string {
	choices := []string{"a positive whole number"}
	if sr.zero {
		choices = append(choices, "0")
	}
	if sr.auto {
		choices = append(choices, "auto")
	}
	if sr.unbounded {
		choices = append(choices, "unbounded")
	}
	return oneOf(choices)
}

// parse reads a count that comes to a whole number, auto, or one of unboundedWords.
func (sr sizeRange) parse(s string) (Size, flaw) {
	general := flaw("; write " + sr.String())
	count, wrong := parseCount(s, general)
	switch word := foldValue(s); {
	case sr.auto && word == "auto":
		return Auto, ""
	case sr.unbounded && slices.Contains(unboundedWords, word):
		return Unbounded, ""
	case sr.unbounded && (s == "-1" || word == "none"):
		return 0, ", which means different things in different pools; for no limit, write unbounded"
	case wrong != "":
		return 0, wrong
	case leadingZero.MatchString(s):
		return 0, mayBeOctal
	case !count.IsInt() || count.Sign() == 0 && !sr.zero:
		return 0, general
	case exceeds(count, maxSize):
		return 0, flawf(", which overflows a 32-bit int; write at most %d", maxSize)
	}
	return Size(count.Num().Int64()), ""
}

func (r *reader) size(f field, allowed sizeRange) (Size, bool) { return parsed(r, f, allowed.parse) }

// sizeOr returns the size f, or fallback if f is absent.
func (r *reader) sizeOr(f field, allowed sizeRange, fallback Size) Size {
	if !f.written() {
		return fallback
	}
	n, _ := r.size(f, allowed)
	return n
}
