package cron

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// field describes one of the five fields of a line.
type field struct {
	name        string
	first, last int
	names       []string // of the values from first on
	wraps       bool     // last+1 is another way to write first
}

var (
	minuteField = field{name: "minute", last: 59}
	hourField   = field{name: "hour", last: 23}
	dayField    = field{name: "day of month", first: 1, last: 31}
	monthField  = field{
		name: "month", first: 1, last: 12,
		names: []string{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"},
	}
	weekdayField = field{
		name: "day of week", last: 6, wraps: true,
		names: []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"},
	}
)

// set is the values that a field matches.
type set struct {
	bits uint64
	star bool // written as *, which for days differs from a list of them all
}

func (s set) has(value int) bool { return s.bits&(1<<value) != 0 }

func (s set) values() []int {
	var values []int
	for value := range 64 {
		if s.has(value) {
			values = append(values, value)
		}
	}
	return values
}

func (s set) String() string {
	if s.star {
		return "*"
	}
	var words []string
	for _, value := range s.values() {
		words = append(words, strconv.Itoa(value))
	}
	return strings.Join(words, ",")
}

func (f field) parse(text string) (set, error) {
	var all set
	for item := range strings.SplitSeq(text, ",") {
		s, err := f.parseItem(item)
		if err != nil {
			return set{}, fmt.Errorf("%s %q: %w", f.name, text, err)
		}
		all.bits |= s.bits
		all.star = all.star || s.star
	}
	return all, nil
}

// parseItem takes *, a value or a range, with an optional step.
func (f field) parseItem(item string) (set, error) {
	span, stepText, hasStep := strings.Cut(item, "/")
	low, high, err := f.parseSpan(span, hasStep)
	if err != nil {
		return set{}, err
	}
	step := 1
	if hasStep {
		size := f.last - f.first + 1
		n, err := strconv.ParseUint(stepText, 10, 8)
		step = int(n)
		if err != nil || step < 1 || step > size {
			return set{}, fmt.Errorf("the step %q is not a number from 1 to %d", stepText, size)
		}
	}
	s := set{star: span == "*" && step == 1}
	for value := low; value <= high; value += step {
		if value > f.last {
			s.bits |= 1 << f.first
		} else {
			s.bits |= 1 << value
		}
	}
	return s, nil
}

func (f field) parseSpan(span string, hasStep bool) (low, high int, err error) {
	if span == "*" {
		return f.first, f.last, nil
	}
	lowText, highText, isRange := strings.Cut(span, "-")
	low, err = f.parseValue(lowText)
	switch {
	case err != nil:
		return 0, 0, err
	case !isRange && hasStep:
		return low, max(low, f.last), nil
	case !isRange:
		return low, low, nil
	}
	high, err = f.parseValue(highText)
	if err != nil {
		return 0, 0, err
	}
	if f.wraps && high == f.first && low > high { // as in fri-sun
		high = f.last + 1
	}
	if low > high {
		return 0, 0, fmt.Errorf("the range %s runs backwards, so write it as two", span)
	}
	return low, high, nil
}

func (f field) parseValue(text string) (int, error) {
	if text == "" {
		return 0, errors.New("a value is missing")
	}
	if i := slices.Index(f.names, strings.ToLower(text)); i >= 0 {
		return f.first + i, nil
	}
	largest := f.last
	if f.wraps {
		largest++
	}
	n, err := strconv.ParseUint(text, 10, 8)
	if err == nil && f.first <= int(n) && int(n) <= largest {
		return int(n), nil
	}
	if f.names != nil {
		return 0, fmt.Errorf("%q is not a number from %d to %d, or a name such as %s", text, f.first, largest, f.names[1])
	}
	return 0, fmt.Errorf("%q is not a number from %d to %d", text, f.first, largest)
}
