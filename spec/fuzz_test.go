package spec

import (
	"encoding/binary"
	"fmt"
	"go/parser"
	"go/token"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add([]byte(everyKey))
	f.Add([]byte(inUTF16(binary.LittleEndian, everyKey)))
	for _, tt := range slices.Concat(shapeErrors, valueErrors, goErrors, nameErrors, combinations, warnings, syntaxErrors,
		flowValueErrors, flowKeyErrors, flowCombinations, rateErrors, weightErrors,
		protectionValueErrors, protectionKeyErrors, protectionCombinations, weightRateErrors, ambiguousValues) {
		f.Add([]byte(tt.source))
	}
	for _, tt := range flowSpecs {
		f.Add([]byte(onePool(tt.lines)))
	}
	for format, values := range spellings {
		for _, others := range values {
			f.Add([]byte(onePool(fmt.Sprintf(format, others[0]))))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, diags := Parse("poolgen.yaml", data)
		for _, d := range diags {
			if d.Pos.Line < 1 || d.Pos.Col < 1 || strings.ContainsAny(d.Message, "\r\n") {
				t.Errorf("malformed diagnostic %q", d)
			}
		}
		if (file == nil || len(file.Pools) == 0) && !diags.HasErrors() {
			t.Fatal("neither a pool nor an error")
		}
		if file != nil {
			for _, p := range file.Pools {
				checkInvariants(t, p)
			}
		}
	})
}

// checkInvariants checks what the later stages take for granted.
func checkInvariants(t *testing.T, p *Pool) {
	t.Helper()
	n, w, q, h := p.Names, p.Workers, p.Queue, p.Hooks
	for _, id := range []string{n.Pool, n.Constructor, n.Future, n.Scope, n.Fork, n.Prefix} {
		if !token.IsIdentifier(id) {
			t.Errorf("%q is not an identifier", id)
		}
	}
	if filepath.Base(n.File) != n.File || strings.ContainsAny(n.File[:1], "._") {
		t.Errorf("bad file name %q", n.File)
	}
	if p.Kind == "" || p.Policy == "" || !p.Task.IsSet() || (q.Kind != "") != (p.Kind == Executor || p.Kind == Scheduled && q.Kind == Keyed) {
		t.Errorf("incomplete pool %+v", p)
	}
	oneSize := !p.Adapts() && (p.Kind != Executor || q.Kind == Keyed || p.IsFlow())
	if w.Max == 0 || w.Core > math.MaxInt32 || w.Max != Auto && w.Core > w.Max || oneSize && w.Core != w.Max {
		t.Errorf("bad sizes %+v", w)
	}
	if (q.Capacity > 0) == (q.Kind == Synchronous) || q.Kind == Array && q.Capacity > maxArraySlots || q.By.IsSet() && q.Kind != Priority && q.Kind != Keyed {
		t.Errorf("bad queue %+v", q)
	}
	if h.Reject.IsSet() != (p.Policy == Custom) {
		t.Errorf("policy %s with the reject hook %q", p.Policy, h.Reject.Value)
	}
	checkFlowInvariants(t, p)
	for _, expr := range []Text{p.Task, p.Result, p.Handler, w.State, w.Start, w.Stop, q.By, h.Before, h.After, h.Error, h.Drop, h.Reject, h.Retry, h.Terminated, p.Flow.Weight.By, p.Flow.Coalesce.By} {
		if !expr.IsSet() {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p\nvar _ = ("+expr.Value+")\n", parser.ParseComments)
		if err != nil || len(file.Decls) != 1 || len(file.Comments) > 0 {
			t.Errorf("%q is not just an expression: %v", expr.Value, err)
		}
	}
}

func checkFlowInvariants(t *testing.T, p *Pool) {
	t.Helper()
	f, q := p.Flow, p.Queue.Kind
	retries, perKey, coalesces := f.Retry != Retry{}, f.PerKey != PerKey{}, f.Coalesce != Coalesce{}
	batches, weighs := f.Batch != Batch{}, f.Weight != Weight{}
	badRate := func(r Rate) bool { return r != Rate{} && (r.N < 1 || r.Burst < 1 || r.Per <= 0) }
	badBreaker := func(b Breaker) bool { return b != Breaker{} && (b.Failures < 1 || b.Cooldown <= 0) }
	weightRate := f.Weight.Rate
	for rule, broken := range map[string]bool{
		"kind":         p.IsFlow() && (p.Kind == ForkJoin || q == Synchronous),
		"policy":       p.IsFlow() && (p.Policy == CallerRuns || p.Policy == DiscardOldest),
		"attempts":     retries && f.Retry.Attempts < 1,
		"back-off":     f.Retry.Backoff < 0 || f.Retry.Backoff > f.Retry.MaxBackoff || !(f.Retry.Jitter >= 0 && f.Retry.Jitter <= 1),
		"hooks.retry":  p.Hooks.Retry.IsSet() && !retries,
		"rate":         badRate(f.Rate) || badRate(f.PerKey.Rate),
		"per_key":      perKey && (q != Keyed || f.PerKey.Concurrency < 1 || f.PerKey.Capacity < 1),
		"coalesce":     coalesces && (f.Coalesce.Keep == "" || q == Priority || weighs && f.Coalesce.Keep == Latest),
		"coalesce.by":  p.MergesByKeyAlone() && perKey && (f.PerKey.Concurrency != 1 || f.PerKey.Capacity != Unbounded),
		"running":      f.Coalesce.Running && (p.Kind == Scheduled || f.Coalesce.Keep == Latest),
		"breaker":      badBreaker(f.Breaker) || badBreaker(f.PerKey.Breaker),
		"max_wait":     f.MaxWait != 0 && (p.Kind == Scheduled || f.MaxWait <= f.Batch.Wait),
		"adaptive":     f.Adaptive != Adaptive{} && (f.Adaptive.Min < 1 || p.Workers.Core != 0 || Size(f.Adaptive.Min) > p.Workers.Max || p.Workers.Max > maxSize),
		"weight.rate":  weightRate != WeightRate{} && (weightRate.N < 1 || weightRate.Burst < 1 || weightRate.Burst == Unbounded || weightRate.Per <= 0),
		"batch":        batches && (q == Priority || p.Kind == Scheduled || f.Batch.Size < 1 || f.Batch.Wait < 0 || f.Batch.Weight < 1),
		"batch.weight": batches && f.Batch.Weight != Unbounded && !weighs,
		"weight":       weighs && (p.Kind == Scheduled || !f.Weight.By.IsSet() || f.Weight.Limit < 1),
	} {
		if broken {
			t.Errorf("the rule for %s is broken by %+v", rule, p)
		}
	}
}
