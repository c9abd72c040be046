// Package contract tests the promises of the generated API, on generated pools of every kind,
// queue and policy. It uses the pools as a user does, but for replacing their wall clock.
//
// The pools are too many to commit, so the tests have the build tag "withpools". Without that tag,
// launch_test.go generates the pools, builds the tests with them, and passes on its flags:
//
//	go test -race ./internal/contract -run TestRates -v
//	go test -race ./internal/contract -run Cancel -variants '^linked'
//	go test -race ./internal/contract -run JDK -variants . -traces /abs/more.jsonl.gz
//
// # Files
//
// A file is named for what it tests, such as drain_test.go, fork_panic_test.go or
// flow_retry_test.go. All tests share assert_test.go. Most drive a pool through one of three rigs:
//
//   - rig_test.go runs a test on each pool of package variant that fits it. Its tasks run until
//     the test ends them. Use it for a promise that many kinds of pool make.
//   - rig_flow_test.go opens one pool of package flowpools, with all its methods. Its jobs take
//     some time or fail, and the test checks when each started.
//   - rig_ops_test.go runs a test on named pools of package opspools, and records their log.
//
// own_rig_test.go adds to the first what the tests of tasks that use their own pool need.
//
// A test that needs types of its own takes a pool from package typedpools.
//
// # Variants
//
// By default every third variant is generated, and the tests run on four processors. With
// POOLGEN_SLOW=1 all are, and they run on one processor and on four, which needs -timeout 25m.
// With -variants, those whose names match are generated, and no others.
//
// # Long runs
//
// The seeded tests go on for as long as -soak says, for each value of -cpu. Run them without -race
// too, since the race detector hides some orderings. With -keep the launcher builds the tests into
// a file instead of running them, with all variants unless -variants chooses:
//
//	go test -race ./internal/contract -keep /tmp/contract.test
//	/tmp/contract.test -test.run Stress -test.cpu 1,2,8 -soak 100s
//
// Run that file in this folder if it is to find the JDK's traces.
package contract
