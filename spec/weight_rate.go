package spec

import (
	"cmp"
	"regexp"
)

var tokensPerUnit = regexp.MustCompile(`(?i) ?tp([smhd])$`)

// weightRate reads the key weight.rate.
func (r *reader) weightRate(f field) WeightRate {
	if f.value == nil {
		return WeightRate{}
	}
	limit, burst := r.rateFields(f)
	rate, ok := parsed(r, limit, parseWeightRate)
	if ok {
		r.warnOfPoint(limit, rate.N)
	}
	rate.Burst = r.weight(burst, rate.N)
	return rate
}

// parseWeightRate reads a weight, and a period as cutPeriod takes it: 10MiB/s, 90k tokens per
// minute, 90000 TPM. The weight must be whole, since it is also the default burst.
func parseWeightRate(s string) (WeightRate, flaw) {
	const (
		general = "; write a positive whole weight and a period, such as 90000/m, 10MiB/s or 500/100ms"
		zero    = ", or the budget would never refill; write a positive weight, or use pause: true to hold tasks back"
	)
	amount, per, wrongPeriod := cutPeriod(withSlash(s, tokensPerUnit, " tokens/"), general)
	n, wrongWeight := parseWeight(amount, flawOfLimit(s, general), zero)
	return WeightRate{N: n, Per: per}, cmp.Or(wrongWeight, wrongPeriod)
}
