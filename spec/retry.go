package spec

import (
	"math/big"
	"time"
)

const (
	defaultAttempts   Size = 5
	defaultBackoff         = 100 * time.Millisecond
	defaultMaxBackoff      = time.Minute
	defaultJitter          = 0.2
)

func (r *reader) retry(f field) Retry {
	if f.value == nil {
		return Retry{}
	}
	s := r.shorthandOrDefaults(f, "attempts")
	retry := Retry{Attempts: r.attempts(s.get("attempts")), Jitter: r.jitter(s.get("jitter"))}
	retry.Backoff, retry.MaxBackoff = r.backoffs(s.get("backoff"), s.get("max_backoff"))
	retry.Within = r.positiveDuration(s.get("within"), "or no task could run again; remove the key for no limit")
	return retry
}

func (r *reader) attempts(f field) Size {
	if f.value != nil && f.value.Value == "0" {
		r.diags.Errorf(r.pos(f.value), "retry.attempts cannot be 0, since it counts the first run too; write 1 for no retries, or unbounded for no limit")
		return 0
	}
	return r.sizeOr(f, sizeRange{unbounded: true}, defaultAttempts)
}

func (r *reader) backoffs(firstField, limitField field) (first, limit time.Duration) {
	first, hasFirst := r.delay(firstField)
	limit, hasLimit := r.duration(limitField)
	if !firstField.written() {
		first = defaultBackoff
	}
	switch {
	case !hasLimit:
		limit = max(first, defaultMaxBackoff)
	case first <= limit:
	case hasFirst:
		r.diags.Errorf(r.conflict(firstField, limitField), "backoff %s is above max_backoff %s; lower backoff or raise max_backoff", clip(firstField.value.Value), clip(limitField.value.Value))
	default:
		r.diags.Errorf(r.pos(limitField.value), "max_backoff %s is below backoff, which is %v by default; add a lower backoff, or raise max_backoff", clip(limitField.value.Value), defaultBackoff)
	}
	return first, limit
}

// jitter reads a share, or a switch between none and the default.
func (r *reader) jitter(f field) float64 {
	switch {
	case !f.written() || f.isOneOf(onWords):
		return defaultJitter
	case f.isOneOf(offWords):
		return 0
	}
	share, _ := parsed(r, f, parseShare)
	return share
}

// parseShare reads a number from 0 to 1, or a percentage.
func parseShare(s string) (float64, flaw) {
	const general = "; write the share of a back-off that is random, from 0 to 1, such as 0.2 or 20%"
	number, unit := cutNumber(s)
	if number == nil || unit != "" && unit != "%" {
		return 0, general
	}
	if unit == "%" {
		number.Quo(number, big.NewRat(100, 1))
	}
	if share, _ := number.Float64(); share <= 1 {
		return share, ""
	}
	return 0, general
}
