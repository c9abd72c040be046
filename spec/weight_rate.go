package spec

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"
)

// weightRate reads the key weight.rate.
func (r *reader) weightRate(f field) WeightRate {
	if f.value == nil || r.isSwitch(f, "a weight and a period, such as rate: 90000/m") {
		return WeightRate{}
	}
	limit, burst := r.rateFields(f)
	var rate WeightRate
	if text, ok := r.scalar(limit); ok {
		if rate.N, rate.Per, ok = parseWeightRate(text); !ok {
			r.refuseRate(f, limit, text, adviseWeightRate(text))
		}
	}
	rate.Burst = r.weightBurst(burst, rate.N)
	return rate
}

// weightBurst returns the weight f, or fallback if f is absent.
func (r *reader) weightBurst(f field, fallback Size) Size {
	s, ok := r.scalar(f)
	if !ok {
		return fallback
	}
	n, flaw := parseWeight(s, weightAmount)
	if flaw != "" {
		r.diags.Errorf(r.pos(f.value), "%s cannot be %s%s", f.key.path, quote(s), flaw)
	}
	return n
}

// parseWeightRate reads a weight, a slash and a period.
func parseWeightRate(s string) (n Size, per time.Duration, ok bool) {
	weight, period, _ := strings.Cut(s, "/")
	n, flaw := parseWeight(strings.TrimSpace(weight), weightAmount)
	per, ok = parsePeriod(period)
	return n, per, ok && flaw == ""
}

// looseWeightRate matches rates of weight as people write them: 10mb/sec, 90k tokens per
// minute. It gives the number and unit of the weight, and those of the period.
var looseWeightRate = regexp.MustCompile(`^([0-9.]+) ?([A-Za-z]*?)(?: ?(?i:token|unit|credit|point)s?)? ?(?:/| per | every | an? | in ) ?([0-9.]*) ?([A-Za-zµ]*)$`)

// tokensPerMinute spells out 90000 TPM for looseWeightRate.
var tokensPerMinute = strings.NewReplacer("TPM", "/m", "tpm", "/m")

// adviseWeightRate returns the end of the message for a rate that parseWeightRate refuses.
func adviseWeightRate(s string) string {
	const general = "; write a positive whole weight and a period, such as 90000/m, 10MiB/s or 500/100ms"
	s = ungroup(strings.Join(strings.Fields(s), " "))
	if meansUnbounded(s) {
		return "; remove the rate for no limit"
	}
	if isWeight(s) {
		return fmt.Sprintf(", which has no period; write %[1]s/s for a second or %[1]s/m for a minute", clip(s))
	}
	parts := looseWeightRate.FindStringSubmatch(tokensPerMinute.Replace(s))
	if parts == nil || !decimal.MatchString(parts[1]) {
		return general
	}
	per := loosePeriod(parts[3], strings.ToLower(parts[4]))
	if per == 0 {
		return general
	}
	number, unit, period := parts[1], parts[2], "/"+periodText(per)
	value, _ := new(big.Rat).SetString(number)
	if value.Sign() == 0 {
		return ", or the budget would never refill; write a positive weight, or use pause: true to hold tasks back"
	}
	if strings.EqualFold(unit, "k") {
		number, unit = scaled(value, 1000), ""
	}
	if isWeight(number + unit) {
		return "; write " + number + unit + period
	}
	if _, known := weightUnits[unit]; known {
		return general
	}
	if fix := respellWeight(number, value, unit, period); fix != "" {
		return "; write " + fix
	}
	return general
}

func isWeight(s string) bool {
	_, flaw := parseWeight(s, weightAmount)
	return flaw == ""
}
