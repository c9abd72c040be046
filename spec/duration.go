package spec

import (
	"math/big"
	"regexp"
	"strings"
	"time"
)

// durationUnits holds the units of a duration, in lower case. Any of more than one letter may
// also end in s. A day is always 24 hours.
var durationUnits = map[string]time.Duration{
	"ns": time.Nanosecond, "nano": time.Nanosecond, "nanosecond": time.Nanosecond,
	"us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond, "micro": time.Microsecond, "microsecond": time.Microsecond,
	"ms": time.Millisecond, "msec": time.Millisecond, "milli": time.Millisecond, "millisecond": time.Millisecond,
	"s": time.Second, "sec": time.Second, "second": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"d": 24 * time.Hour, "day": 24 * time.Hour,
	"w": 7 * 24 * time.Hour, "week": 7 * 24 * time.Hour,
}

var (
	durationTerm  = regexp.MustCompile(`(?i)^(` + numberSyntax + `) ?(\pL+)\.?(?:,? and |,? |)`)
	isoDuration   = regexp.MustCompile(`(?i)^P(?:([0-9.]+)W)?(?:([0-9.]+)D)?(?:T(?:([0-9.]+)H)?(?:([0-9.]+)M)?(?:([0-9.]+)S)?)?$`)
	clockDuration = regexp.MustCompile(`^([0-9]+):([0-5][0-9]):([0-5][0-9](?:\.[0-9]+)?)$`)

	// goZero is the one number that needs no unit.
	goZero = regexp.MustCompile(`^\+?0$`)

	// These have no single length.
	bareNumber       = regexp.MustCompile(`^` + numberSyntax + `$`)
	calendarDuration = regexp.MustCompile(`(?i)^P[0-9.]+[YM]|[0-9] ?(mo|months?|y|yrs?|years?)\b`)
	capitalM         = regexp.MustCompile(`^` + numberSyntax + ` ?M(\PL|$)`)
	shortClock       = regexp.MustCompile(`^[0-9]+:[0-9]{2}$`)
)

// parseDuration reads a duration in one of these forms:
//
//   - Go's, which alone may be negative: 1h30m
//   - numbers with durationUnits in any case, apart or joined by a comma or "and": 1d, 1h 30m, 5 seconds
//   - that of ISO 8601, as Java prints it: PT5S, P1DT2H
//   - hours, minutes and seconds: 01:30:00
func parseDuration(s string, general flaw) (time.Duration, flaw) {
	if d, err := time.ParseDuration(s); err == nil {
		return d, ""
	}
	if numbers := isoDuration.FindStringSubmatch(s); numbers != nil {
		s = withUnits(numbers[1:], "wdhms")
	} else if numbers := clockDuration.FindStringSubmatch(s); numbers != nil {
		s = withUnits(numbers[1:], "hms")
	}
	switch {
	case calendarDuration.MatchString(s):
		return 0, ", since months and years differ in length; write days, such as 30d"
	case capitalM.MatchString(s):
		return 0, ", whose M may mean minutes or months; write m for minutes, or days, such as 30d"
	case shortClock.MatchString(s):
		return 0, ", which may start with hours or minutes; write the units, as in 1h30m or 1m30s"
	}
	total := sumTerms(s)
	if total == nil || !total.IsInt() || !total.Num().IsInt64() {
		return 0, general
	}
	return time.Duration(total.Num().Int64()), ""
}

// withUnits joins the numbers that are not empty, each with its letter of units.
func withUnits(numbers []string, units string) string {
	var text strings.Builder
	for i, number := range numbers {
		if number != "" {
			text.WriteString(number + units[i:i+1])
		}
	}
	return text.String()
}

// sumTerms returns the nanoseconds in one or more numbers with units, or nil if s is anything else.
func sumTerms(s string) *big.Rat {
	total := new(big.Rat)
	for {
		term := durationTerm.FindStringSubmatch(s)
		if term == nil {
			return nil
		}
		number, _ := cutNumber(term[1])
		unit := durationUnit(strings.ToLower(term[2]))
		if number == nil || unit == 0 {
			return nil
		}
		total.Add(total, times(number, int64(unit)))
		if s = s[len(term[0]):]; s == "" {
			return total
		}
	}
}

// durationUnit returns 0 for a word that is no unit.
func durationUnit(word string) time.Duration {
	singular := strings.TrimSuffix(word, "s")
	if unit, known := durationUnits[word]; known || len(singular) < 2 {
		return unit
	}
	return durationUnits[singular]
}

// duration returns a duration that is not negative.
func (r *reader) duration(f field) (time.Duration, bool) {
	if f.value != nil && bareNumber.MatchString(f.value.Value) && !goZero.MatchString(f.value.Value) {
		r.diags.Errorf(r.pos(f.value), "%s has no unit; write %[2]ss for seconds or %[2]sms for milliseconds", f.key.path, clip(f.value.Value))
		return 0, false
	}
	d, ok := parsed(r, f, func(s string) (time.Duration, flaw) {
		return parseDuration(s, "; write a duration, such as 500ms, 30s or 1h30m")
	})
	if d < 0 {
		r.diags.Errorf(r.pos(f.value), "%s cannot be negative; drop the minus sign", f.key.path)
		return 0, false
	}
	return d, ok
}

// delay is duration, but also reads the word none as 0.
func (r *reader) delay(f field) (time.Duration, bool) {
	if f.isOneOf([]string{"none"}) {
		return 0, true
	}
	return r.duration(f)
}

// positiveDuration returns the duration f, or 0 if f is absent or wrong. ifZero ends the
// message that refuses a zero.
func (r *reader) positiveDuration(f field, ifZero string) time.Duration {
	d, ok := r.duration(f)
	if ok && d == 0 {
		r.diags.Errorf(r.pos(f.value), "%s must be positive, %s", f.key.path, ifZero)
	}
	return d
}
