package spec

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// rate reads the key rate, of a pool or under per_key.
func (r *reader) rate(f field) Rate {
	if f.value == nil || r.isSwitch(f, "a count and a period, such as rate: 5/s") {
		return Rate{}
	}
	limit, burst := r.rateFields(f)
	rate := Rate{Burst: r.burst(burst)}
	text, ok := r.scalar(limit)
	if !ok {
		return rate
	}
	if rate.N, rate.Per, ok = parseRate(text); !ok {
		r.refuseRate(f, limit, text, adviseRate(text))
	}
	return rate
}

// rateFields returns the keys under any sort of rate, and reports a missing limit.
func (r *reader) rateFields(f field) (limit, burst field) {
	s := r.shorthand(f, "limit")
	limit = s.get("limit")
	if !limit.written() && !s.broken {
		r.diags.Errorf(r.pos(f.name), "%s has no limit; add one, such as %s", f.key.path, limit.key.sample())
	}
	return limit, s.get("burst")
}

// refuseRate reports text, the limit of the rate f, under the key that it was written for.
func (r *reader) refuseRate(f, limit field, text, advice string) {
	path := limit.key.path
	if limit.value == f.value {
		path = f.key.path
	}
	r.diags.Errorf(r.pos(limit.value), "%s cannot be %s%s", path, quote(text), advice)
}

func (r *reader) burst(f field) int {
	if f.value != nil && f.value.Value == "0" {
		r.diags.Errorf(r.pos(f.value), "%s cannot be 0, or no task could ever start; write 1 to space the starts evenly", f.key.path)
		return 0
	}
	return int(r.sizeOr(f, sizeRange{}, 1))
}

// parseRate reads N/s, N/m, N/h, or N/ and a duration.
func parseRate(s string) (n int, per time.Duration, ok bool) {
	count, period, _ := strings.Cut(s, "/")
	count = strings.TrimSpace(count)
	n64, err := strconv.ParseInt(count, 10, 64)
	if err != nil || !wholeNumber.MatchString(count) || n64 == 0 || n64 > maxSize {
		return 0, 0, false
	}
	per, ok = parsePeriod(period)
	return int(n64), per, ok
}

// parsePeriod reads what follows the slash of a rate.
func parsePeriod(s string) (per time.Duration, ok bool) {
	s = strings.TrimSpace(s)
	if s == "s" || s == "m" || s == "h" {
		s = "1" + s
	}
	per, err := time.ParseDuration(s)
	return per, err == nil && per > 0
}

// looseRate matches rates as people write them: 5/sec, 100 requests per
// minute, 1.5/s, 10 every 30 seconds. It gives the count, a k for thousands,
// and the period's number and unit.
var looseRate = regexp.MustCompile(`^([0-9.]+)(k?) ?[a-z]*? ?(?:/| per | every | an? | in ) ?([0-9.]*) ?([a-zµ]*)$`)

// perUnit spells out the likes of 5 rps and 5Hz for looseRate.
var perUnit = strings.NewReplacer("rps", "/s", "qps", "/s", "tps", "/s", "hz", "/s", "rpm", "/m", "qpm", "/m", "rph", "/h")

// periods holds the words for a period, in the singular.
var periods = map[string]time.Duration{
	"ms": time.Millisecond, "msec": time.Millisecond, "millisecond": time.Millisecond,
	"s": time.Second, "sec": time.Second, "second": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"d": 24 * time.Hour, "day": 24 * time.Hour,
	"w": 7 * 24 * time.Hour, "week": 7 * 24 * time.Hour,
}

// adviseRate returns the end of the message for a rate that parseRate refuses.
func adviseRate(s string) string {
	const general = "; write a positive whole number and a period, such as 5/s, 100/m, 1000/h or 10/100ms"
	s = ungroup(strings.Join(strings.Fields(strings.ToLower(s)), " "))
	if meansUnbounded(s) {
		return "; remove the rate for no limit"
	}
	if wholeNumber.MatchString(s) && s != "0" {
		return fmt.Sprintf(", which has no period; write %[1]s/s for a second or %[1]s/m for a minute", clip(s))
	}
	if d, err := time.ParseDuration(s); err == nil && d > 0 {
		return "; for one start in that time, write 1/" + periodText(d)
	}
	parts := looseRate.FindStringSubmatch(perUnit.Replace(s))
	if parts == nil || !decimal.MatchString(parts[1]) {
		return general
	}
	count, _ := new(big.Rat).SetString(parts[1])
	if parts[2] == "k" {
		count.Mul(count, big.NewRat(1000, 1))
	}
	switch per := loosePeriod(parts[3], parts[4]); {
	case count.Sign() == 0:
		return ", or no task could ever start; write a positive count, or use pause: true to hold tasks back"
	case count.Num().Cmp(big.NewInt(maxSize)) > 0 && count.IsInt():
		return fmt.Sprintf(", whose count overflows a 32-bit int; write at most %d, with a shorter period", maxSize)
	case per > 0 && count.Num().Cmp(big.NewInt(maxSize)) <= 0:
		// A count with a fraction becomes whole over a longer period.
		if long := new(big.Int).Mul(count.Denom(), big.NewInt(int64(per))); long.IsInt64() {
			return fmt.Sprintf("; write %v/%s", count.Num(), periodText(time.Duration(long.Int64())))
		}
	}
	return general
}

// loosePeriod returns so many of a unit, or 0 if that is no period.
func loosePeriod(number, word string) time.Duration {
	unit, ok := periods[word]
	if !ok {
		unit = periods[strings.TrimSuffix(word, "s")]
	}
	if number == "" {
		return unit
	}
	if !decimal.MatchString(number) {
		return 0
	}
	d, _ := new(big.Rat).SetString(number)
	if d.Mul(d, big.NewRat(int64(unit), 1)); !d.IsInt() || !d.Num().IsInt64() {
		return 0
	}
	return time.Duration(d.Num().Int64())
}

// periodText returns d as it is written after the slash of a rate.
func periodText(d time.Duration) string {
	for _, name := range []string{"h", "m", "s"} {
		if unit := periods[name]; d == unit {
			return name
		} else if d%unit == 0 {
			return fmt.Sprint(int64(d/unit), name)
		}
	}
	return d.String()
}
