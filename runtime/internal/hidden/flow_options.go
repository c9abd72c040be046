package hidden

import "fmt"

// FlowOption describes an option that only a flow pool takes, for the errors that refuse it.
type FlowOption struct {
	Kind FlowOptionKind
	Call string // the option with its arguments, as the user wrote it
	Key  string // the key that the pool's spec must have
}

// FlowOptionKind says which field of a FlowRequest an option has set.
type FlowOptionKind uint8

// There is one kind for each field of a FlowRequest.
const (
	RetryOption FlowOptionKind = iota
	RateOption
	KeyRateOption
	KeyConcurrencyOption
	KeyCapacityOption
	BatchOption
	WeightLimitOption
	WeightRateOption
	MaxWaitOption
	LatencyTargetOption
	BreakerOption
)

// FlowOptions returns the options that the request has, in the order of its fields.
func (request FlowRequest) FlowOptions() (options []FlowOption) {
	add := func(kind FlowOptionKind, key, call string) {
		options = append(options, FlowOption{Kind: kind, Call: call, Key: key})
	}
	if r := request.Retry; r != nil {
		add(RetryOption, "retry", fmt.Sprintf("WithRetry(%d, %v, %v)", r.Attempts, r.Backoff, r.MaxBackoff))
	}
	if r := request.Rate; r != nil {
		add(RateOption, "rate", fmt.Sprintf("WithRate(%d, %v, %d)", r.N, r.Per, r.Burst))
	}
	if r := request.KeyRate; r != nil {
		add(KeyRateOption, "per_key.rate", fmt.Sprintf("WithKeyRate(%d, %v, %d)", r.N, r.Per, r.Burst))
	}
	if n := request.KeyConcurrency; n != nil {
		add(KeyConcurrencyOption, "per_key", fmt.Sprintf("WithKeyConcurrency(%d)", *n))
	}
	if n := request.KeyCapacity; n != nil {
		add(KeyCapacityOption, "per_key", fmt.Sprintf("WithKeyCapacity(%d)", *n))
	}
	if b := request.Batch; b != nil {
		add(BatchOption, "batch", fmt.Sprintf("WithBatch(%d, %v)", b.Size, b.Wait))
	}
	if n := request.WeightLimit; n != nil {
		add(WeightLimitOption, "weight", fmt.Sprintf("WithWeightLimit(%d)", *n))
	}
	if r := request.WeightRate; r != nil {
		add(WeightRateOption, "weight.rate", fmt.Sprintf("WithWeightRate(%d, %v, %d)", r.N, r.Per, r.Burst))
	}
	if d := request.MaxWait; d != nil {
		add(MaxWaitOption, "queue.max_wait", fmt.Sprintf("WithMaxWait(%v)", *d))
	}
	if d := request.LatencyTarget; d != nil {
		add(LatencyTargetOption, "workers.adaptive", fmt.Sprintf("WithLatencyTarget(%v)", *d))
	}
	if b := request.Breaker; b != nil {
		add(BreakerOption, "breaker", fmt.Sprintf("WithBreaker(%d, %v)", b.Failures, b.Cooldown))
	}
	return options
}

// MissingKeyError returns the error of a pool whose spec lacks the key that the option needs.
func (o FlowOption) MissingKeyError() error {
	return fmt.Errorf("%s: this pool's spec has no %s", o.Call, o.Key)
}
