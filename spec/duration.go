package spec

import (
	"math"
	"regexp"
	"strings"
	"time"
)

var (
	isoDuration   = regexp.MustCompile(`^p(?:([0-9.]+)w)?(?:([0-9.]+)d)?(?:t(?:([0-9.]+)h)?(?:([0-9.]+)m)?(?:([0-9.]+)s)?)?$`)
	clockDuration = regexp.MustCompile(`^([0-9]+):([0-9]{2}):([0-9]{2}(?:\.[0-9]+)?)$`)
	durationTerm  = regexp.MustCompile(`^([0-9.]+)[\s\pZ]*(\pL+)\.?(?:,? and |, |[\s\pZ]*)`)
)

// durationAdvice says how Go spells what s evidently means: PT30S, 1d, 30 seconds or 00:00:30.
func durationAdvice(s string) string {
	const general = "write a Go duration, such as 500ms, 30s or 1h30m"
	s = strings.ToLower(shorten(s))
	if parts := isoDuration.FindStringSubmatch(s); parts != nil {
		s = withUnits(parts[1:], "wdhms")
	} else if parts := clockDuration.FindStringSubmatch(s); parts != nil {
		s = withUnits(parts[1:], "hms")
	}
	var total time.Duration
	for s != "" {
		term := durationTerm.FindStringSubmatch(s)
		if term == nil {
			return general
		}
		length := loosePeriod(term[1], term[2])
		if length == 0 || length > math.MaxInt64-total {
			return general
		}
		total, s = total+length, s[len(term[0]):]
	}
	if total == 0 {
		return general
	}
	return "write " + strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(total.String())
}

// withUnits joins the numbers that are not zero, each with its letter of units.
func withUnits(numbers []string, units string) string {
	var text strings.Builder
	for i, number := range numbers {
		if strings.Trim(number, "0.") != "" {
			text.WriteString(number + units[i:i+1])
		}
	}
	return text.String()
}
