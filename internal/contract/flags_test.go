package contract

import "flag"

// These flags are for the tests. This file has no build tag, since the launcher must accept them too.
//
//nolint:unused,nolintlint // Only the files with the tag read them, so they are unused only without it.
var (
	soak      = flag.Duration("soak", 0, "how long each seeded test goes on, for each value of -test.cpu")
	firstSeed = flag.Uint64("seed", 0, "where the seeded tests begin")
	traceFile = flag.String("traces", "testdata/jdk.jsonl.gz", "the JDK's traces to replay")
	crashing  = flag.Int("crash", -1, "the index of the variant to crash this process with; a test sets it for its child")
)
