package main

// tiny measures a pool's own cost per task.
var tiny = workload{
	name:  "tiny",
	about: "a 16-byte task, 1,024 slots, producers block when they are full",
	tasks: 1 << 20,
	cells: sixCells,
	contenders: []contender{
		{"generated", startTinyGenerated},
		{"channel", startTinyChannel},
	},
}

// tinySlots is the capacity that poolgen.yaml gives the generated pool.
const tinySlots = 1024

// runTiny does a nanosecond or two of arithmetic. It is never inlined, so that it
// is the same machine code for every contender.
//
//go:noinline
func runTiny(t task) {
	// The check keeps the compiler from dropping the work.
	if x := uint64(t.id+1) * 0x9e3779b97f4a7c15; x^x>>32 == 0 {
		panic("only zero hashes to zero")
	}
	t.done()
}
