package emit

import (
	"math"
	"strconv"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/spec"
)

// defaults declares the spec's numbers, each on a line of its own
// so that changing one makes a small diff.
func defaults(n *namer, pool *spec.Pool) *jen.Statement {
	s := &literal{names: n}
	s.field("Name", jen.Lit(pool.Names.Base))
	s.field("Core", n.size(pool.Workers.Core))
	s.field("Max", n.size(pool.Workers.Max))
	s.field("KeepAlive", n.duration(pool.Workers.KeepAlive))
	if pool.Queue.Kind != spec.Synchronous {
		s.field("Capacity", n.size(pool.Queue.Capacity))
	}
	s.flag("CoreTimeout", pool.Workers.CoreTimeout)
	s.flag("Array", pool.Queue.Kind == spec.Array)
	s.flag("Keyed", pool.Queue.Kind == spec.Keyed)
	s.flag("OneSize", hasOneSize(pool))
	s.flag("FixedSize", pool.Kind == spec.ForkJoin)
	s.flag("Crash", pool.Crash)
	s.flag("StopOnFailure", pool.Schedule.StopOnFailure)
	s.flag("DelayedAfterShutdown", pool.Schedule.DelayedAfterShutdown)
	s.flag("PeriodicAfterShutdown", pool.Schedule.PeriodicAfterShutdown)
	if pool.IsFlow() {
		s.field("Flow", jen.Op("&").Add(flowDefaults(n, pool)))
	}

	name := n.declare("xPoolSpec")
	decls := jen.Comment(name + " holds the defaults, which options can override.").Line()
	decls.Var().Id(name).Op("=").Add(s.of("poolimpl", "Spec")).Line().Line()
	if timeout := pool.Timeout.Value; timeout > 0 {
		decls.Const().Id(n.declare("xPoolTimeout")).Op("=").Add(n.duration(timeout)).Line().Line()
	}
	return decls
}

// hasOneSize reports whether the pool's core must equal its max.
func hasOneSize(pool *spec.Pool) bool {
	if pool.Adapts() {
		return false
	}
	return pool.Queue.Kind == spec.Keyed || pool.Kind != spec.Executor || pool.IsFlow()
}

// coalesceConstants names the runtime's constant for each value of the key coalesce.keep.
var coalesceConstants = map[spec.Keep]string{spec.First: "KeepFirst", spec.Latest: "KeepLatest"}

func flowDefaults(n *namer, pool *spec.Pool) jen.Code {
	s := &literal{names: n}
	flow := pool.Flow
	if retry := flow.Retry; retry.Attempts > 0 {
		s.field("Attempts", n.size(retry.Attempts))
		s.field("Backoff", n.duration(retry.Backoff))
		s.field("MaxBackoff", n.duration(retry.MaxBackoff))
		s.field("Jitter", jen.Id(strconv.FormatFloat(retry.Jitter, 'g', -1, 64)))
		s.durationIfSet("RetryWithin", retry.Within)
	}
	s.rate("Rate", flow.Rate)
	if perKey := flow.PerKey; hasKeyLimits(pool) {
		s.field("KeyConcurrency", n.size(perKey.Concurrency))
		s.field("KeyCapacity", n.size(perKey.Capacity))
	}
	s.rate("KeyRate", flow.PerKey.Rate)
	s.breaker("Breaker", flow.Breaker)
	s.breaker("KeyBreaker", flow.PerKey.Breaker)
	if kept, ok := coalesceConstants[flow.Coalesce.Keep]; ok {
		s.field("Coalesce", jen.Id(n.enginePackage("flowpool")).Dot(kept))
	}
	s.flag("CoalesceRunning", flow.Coalesce.Running)
	if batch := flow.Batch; batch.Size > 0 {
		s.field("BatchSize", n.size(batch.Size))
		s.field("BatchWait", n.duration(batch.Wait))
		if batch.Weight != spec.Unbounded {
			s.field("BatchWeight", n.weight(batch.Weight))
		}
	}
	if flow.Weight.By.IsSet() {
		s.field("WeightLimit", n.weight(flow.Weight.Limit))
	}
	s.weightRate("WeightRate", flow.Weight.Rate)
	s.durationIfSet("MaxWait", flow.MaxWait)
	if pool.Adapts() {
		s.field("AdaptiveMin", jen.Lit(flow.Adaptive.Min))
		s.durationIfSet("LatencyTarget", flow.Adaptive.Latency)
		s.durationIfSet("Timeout", pool.Timeout.Value)
	}
	s.flag("Scheduled", pool.Kind == spec.Scheduled)
	return s.of("flowpool", "Spec")
}

// literal builds a composite literal of one of the runtime's structs, with one field on each line.
type literal struct {
	names  *namer
	fields []jen.Code
}

func (l *literal) field(name string, value jen.Code) {
	l.fields = append(l.fields, jen.Id(name).Op(":").Add(value))
}

func (l *literal) flag(name string, set bool) {
	if set {
		l.field(name, jen.Id(l.names.name("true")))
	}
}

func (l *literal) rate(name string, rate spec.Rate) {
	if rate.N > 0 {
		r := &literal{names: l.names}
		r.field("N", jen.Lit(rate.N))
		r.field("Per", l.names.duration(rate.Per))
		r.field("Burst", jen.Lit(rate.Burst))
		l.field(name, r.onOneLine("flowpool", "Rate"))
	}
}

func (l *literal) weightRate(name string, rate spec.WeightRate) {
	if rate.N > 0 {
		r := &literal{names: l.names}
		r.field("N", l.names.weight(rate.N))
		r.field("Per", l.names.duration(rate.Per))
		r.field("Burst", l.names.weight(rate.Burst))
		l.field(name, r.onOneLine("flowpool", "WeightRate"))
	}
}

func (l *literal) breaker(name string, breaker spec.Breaker) {
	if breaker.Failures > 0 {
		b := &literal{names: l.names}
		b.field("Failures", jen.Lit(breaker.Failures))
		b.field("Cooldown", l.names.duration(breaker.Cooldown))
		l.field(name, b.onOneLine("flowpool", "Breaker"))
	}
}

func (l *literal) durationIfSet(name string, d time.Duration) {
	if d > 0 {
		l.field(name, l.names.duration(d))
	}
}

// onOneLine returns the finished literal as of does, but with all its fields on one line.
func (l *literal) onOneLine(pkg, typeName string) jen.Code {
	return jen.Id(l.names.enginePackage(pkg)).Dot(typeName).Values(l.fields...)
}

// of returns the finished literal, as one of the given type.
func (l *literal) of(pkg, typeName string) jen.Code {
	return jen.Id(l.names.enginePackage(pkg)).Dot(typeName).Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, l.fields...)
}

// weight spells a limit on weights. That is an int64 on every platform, so it needs no mask.
func (n *namer) weight(weight spec.Size) jen.Code {
	if weight == spec.Unbounded {
		return n.size(weight)
	}
	return jen.Id(strconv.FormatInt(int64(weight), 10))
}

func (n *namer) size(size spec.Size) jen.Code {
	digits := strconv.FormatInt(int64(size), 10)
	switch {
	case size == spec.Auto:
		return jen.Id(n.enginePackage("poolimpl")).Dot("Auto")
	case size == spec.Unbounded:
		return jen.Id(n.enginePackage("pools")).Dot("Unbounded")
	case size > math.MaxInt32:
		// The mask keeps the constant within a 32-bit int.
		return jen.Id(digits).Op("&").Id(n.enginePackage("pools")).Dot("Unbounded")
	}
	return jen.Id(digits)
}

var timeUnits = []struct {
	name string
	size time.Duration
}{
	{"Hour", time.Hour}, {"Minute", time.Minute}, {"Second", time.Second},
	{"Millisecond", time.Millisecond}, {"Microsecond", time.Microsecond}, {"Nanosecond", time.Nanosecond},
}

// duration spells d in the largest unit that divides it.
func (n *namer) duration(d time.Duration) jen.Code {
	for _, unit := range timeUnits {
		switch {
		case d == unit.size:
			return jen.Id(n.enginePackage("time")).Dot(unit.name)
		case d != 0 && d%unit.size == 0:
			return jen.Id(strconv.FormatInt(int64(d/unit.size), 10)).Op("*").Id(n.enginePackage("time")).Dot(unit.name)
		}
	}
	return jen.Lit(0)
}
