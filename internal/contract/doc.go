// Package contract tests the promises of the generated API on generated pools of
// every kind, queue and policy.
//
// The tests are in the folder suite, behind the build tag "generated", since they
// need pools that are too many to commit. This package's test copies the suite into
// a downstream module, generates the pools of its variants there, and runs it.
// Flags for the suite go in -suite:
//
//	export POOLGEN_SLOW=1
//	go test ./internal/contract -run Suite -v -suite '-test.run Cancel/linked -test.v'
//	go test ./internal/contract -run Suite -v -timeout 0 -suite '-test.run Stress -test.cpu 1,2,8 -soak 200s'
//	go test ./internal/contract -run Suite -v -suite '-test.run JDK -traces /abs/more.jsonl.gz'
//
// The suite runs every third variant, on four processors. With POOLGEN_SLOW=1 it runs them all,
// on one processor and on four.
// With -norace the suite runs without the race detector, which hides some orderings.
// With -variants it generates all the pools whose names match and no others, and
// -keep leaves them in a folder outside the checkout. So this builds a binary for a long run:
//
//	go test ./internal/contract -run Suite -variants flow -keep /tmp/suite
//	go test -C /tmp/suite -c -race -tags generated -o flow.test ./suite
//	/tmp/suite/flow.test -test.run FlowStress -test.timeout 0 -test.cpu 1,2,8 -soak 200s
package contract
