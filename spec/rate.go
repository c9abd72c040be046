package spec

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
)

// taskNouns may follow the count of a rate, in the singular or with an s. Any other word is
// refused, since it may be a unit or a factor, as in 5 thousand.
var taskNouns = []string{"r", "req", "request", "task", "job", "run", "call", "op", "operation", "msg", "message", "event", "item", "query", "queries", "permit", "time"}

var (
	rateSeparator = regexp.MustCompile(`(?i) ?/ ?| (?:per|every|an?|in) `)
	bareUnit      = regexp.MustCompile(`^\pL+\.?$`)
	taskNoun      = regexp.MustCompile(`(?i) ?(?:` + strings.Join(taskNouns, "|") + `)s?$`)

	// tasksPerUnit lacks tpm, which may count tokens, and so belongs to weight.rate.
	tasksPerUnit = regexp.MustCompile(`(?i) ?(?:[rq]p([smhd])|tps|hz)$`)
)

// rate reads the key rate, of a pool or under per_key.
func (r *reader) rate(f field) Rate {
	if f.value == nil {
		return Rate{}
	}
	limit, burst := r.rateFields(f)
	rate, _ := parsed(r, limit, parseRate)
	rate.Burst = r.burst(burst)
	return rate
}

// rateFields returns the keys under any sort of rate, and reports a missing limit.
func (r *reader) rateFields(f field) (limit, burst field) {
	s := r.shorthand(f, "limit")
	limit = s.get("limit")
	if !limit.written() && !s.broken {
		r.diags.Errorf(r.pos(f.name), "%s has no limit; add one, such as %s", f.key.path, limit.key.sample())
	}
	if limit.value == f.value {
		limit = f // so that a message names the key as it was written
	}
	return limit, s.get("burst")
}

func (r *reader) burst(f field) int {
	if f.value != nil && f.value.Value == "0" {
		r.diags.Errorf(r.pos(f.value), "%s cannot be 0, or no task could ever start; write 1 to space the starts evenly", f.key.path)
		return 0
	}
	return int(r.sizeOr(f, sizeRange{}, 1))
}

// parseRate reads a count, perhaps one of taskNouns, and a period as cutPeriod takes it: 5/s,
// 100 requests per minute, 5rps. A count with a fraction becomes whole over a longer period, so
// 1.5/s is 3/2s.
func parseRate(s string) (Rate, flaw) {
	const general = "; write a positive number and a period, such as 5/s, 100/m, 1000/h or 10/100ms"
	if d, _ := parseDuration(s, general); d > 0 {
		return Rate{}, flawf(", which has no count; for one start in that time, write 1/%s", d)
	}
	amount, per, wrongPeriod := cutPeriod(withSlash(s, tasksPerUnit, "/"), general)
	count, wrongCount := parseCount(taskNoun.ReplaceAllString(amount, ""), general)
	switch {
	case wrongCount == general && wrongPeriod == "" && isWeight(amount):
		return Rate{}, ", since it counts tasks; for bytes or tokens, write it under weight, as in weight: {by: Job.Size, rate: 10MiB/s}"
	case wrongCount == general && wrongPeriod == "" && startsWithDigit(amount):
		return Rate{}, ", whose count has a word that poolgen does not know; write the number alone, as in 100/m"
	case wrongCount != "":
		return Rate{}, flawOfLimit(s, wrongCount)
	case count.Sign() == 0:
		return Rate{}, ", or no task could ever start; write a positive count, or use pause: true to hold tasks back"
	case wrongPeriod != "":
		return Rate{}, wrongPeriod
	case count.Num().Cmp(big.NewInt(maxSize)) > 0:
		return Rate{}, flawf(", whose count overflows a 32-bit int; write at most %d, with a shorter period", maxSize)
	}
	longer := new(big.Int).Mul(count.Denom(), big.NewInt(int64(per)))
	if !longer.IsInt64() {
		return Rate{}, general
	}
	return Rate{N: int(count.Num().Int64()), Per: time.Duration(longer.Int64())}, ""
}

// withSlash replaces an abbreviation such as rpm by slash and the letter of its period.
func withSlash(s string, abbreviation *regexp.Regexp, slash string) string {
	match := abbreviation.FindStringSubmatch(s)
	if match == nil {
		return s
	}
	return strings.TrimSuffix(s, match[0]) + slash + cmp.Or(strings.ToLower(match[1]), "s")
}

// cutPeriod splits a rate at a slash, or at per, every, in, a or an. What follows is a duration,
// or one of durationUnits alone.
func cutPeriod(s string, general flaw) (amount string, per time.Duration, wrong flaw) {
	parts := rateSeparator.Split(s, 2)
	if len(parts) < 2 {
		return s, 0, flawf(", which has no period; write %[1]s/s for a second or %[1]s/m for a minute", clip(s))
	}
	amount, period := parts[0], parts[1]
	if bareUnit.MatchString(period) {
		period = "1 " + period
	}
	per, wrong = parseDuration(period, general)
	if per <= 0 {
		return amount, 0, cmp.Or(wrong, general)
	}
	return amount, per, ""
}

// flawOfLimit returns the flaw of a rate's limit. A word for no limit is right only for the whole rate.
func flawOfLimit(s string, otherwise flaw) flaw {
	if s == "-1" || slices.Contains(noLimitWords, foldValue(s)) {
		return "; for no limit, write rate: none"
	}
	return otherwise
}
