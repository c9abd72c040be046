package spec

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	defaultAttempts   Size = 5
	defaultBackoff         = 100 * time.Millisecond
	defaultMaxBackoff      = time.Minute
	defaultJitter          = 0.2
)

var decimal = regexp.MustCompile(`^([0-9]{1,30}(\.[0-9]{1,30})?|\.[0-9]{1,30})$`)

func (r *reader) retry(f field) Retry {
	if f.value == nil || r.isSwitch(f, "a number of attempts, such as retry: 5") {
		return Retry{}
	}
	s := r.shorthand(f, "attempts")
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
	first, hasFirst := r.duration(firstField)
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

func (r *reader) jitter(f field) float64 {
	s, ok := r.scalar(f)
	if !ok {
		return defaultJitter
	}
	if share, err := strconv.ParseFloat(s, 64); err == nil && decimal.MatchString(s) && share <= 1 {
		return share
	}
	fix := "write the share of a back-off that is random, from 0 to 1, such as 0.2"
	if percent := strings.TrimSpace(strings.TrimSuffix(s, "%")); decimal.MatchString(percent) {
		share, _ := new(big.Rat).SetString(percent)
		// 20 alone is surely a percentage, but 1.5 is not.
		if f, _ := share.Quo(share, big.NewRat(100, 1)).Float64(); f <= 1 && (percent != s || f >= 0.05) {
			fix = "write it as a share from 0 to 1: " + strconv.FormatFloat(f, 'f', -1, 64)
		}
	}
	r.diags.Errorf(r.pos(f.value), "%s cannot be %s; %s", f.key.path, quote(s), fix)
	return 0
}
