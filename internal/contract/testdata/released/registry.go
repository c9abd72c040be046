package suite

import "github.com/poolgen/poolgen/runtime/pools"

func init() {
	add := func(v Variant, newPool func(*Probe, []pools.Option) (Pool, error)) {
		v.Released = true
		Register(v, newPool)
	}
	add(Variant{Queue: Array, Policy: Block, Eager: true, NoContext: true},
		func(_ *Probe, opts []pools.Option) (Pool, error) { return Adapt(NewPlainPool(opts...)) })
	add(Variant{Queue: Linked, Policy: DiscardOldest, Hooks: OuterHooks},
		func(p *Probe, opts []pools.Option) (Pool, error) { return Adapt(NewLossyPool(p, opts...)) })
	add(Variant{Queue: Priority, Policy: CallerRuns, Hooks: AllHooks, Eager: true},
		func(p *Probe, opts []pools.Option) (Pool, error) { return Adapt(NewHookedPool(p, opts...)) })
	add(Variant{Queue: Keyed, Policy: Custom, Hooks: OuterHooks},
		func(p *Probe, opts []pools.Option) (Pool, error) { return Adapt(NewSerialPool(p, opts...)) })
	add(Variant{Queue: Scheduled, Policy: Block, Hooks: AllHooks, CatchUp: true, DelayedDrains: true},
		func(p *Probe, opts []pools.Option) (Pool, error) { return Adapt(NewTimedPool(p, opts...)) })
	add(Variant{Queue: ForkJoin, Policy: Block, Hooks: OuterHooks},
		func(p *Probe, opts []pools.Option) (Pool, error) { return Adapt(NewTreePool(p, opts...)) })
	add(Variant{Queue: ForkJoin, Policy: Block, Crash: true},
		func(_ *Probe, opts []pools.Option) (Pool, error) { return Adapt(NewBrittlePool(opts...)) })
}

func runBrittle(s *BrittleScope, t Task) (int, error) { return Compute(s, t) }
func runTree(s *TreeScope, t Task) (int, error)       { return Compute(s, t) }
