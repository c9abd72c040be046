// Package pairwise tests that poolgen's options combine, and that a pool pays only for those it uses.
//
// It draws a small, fixed set of pools in which every valid pair of option values occurs, writes a
// spec and user code for each, and generates them in one run. The output must pass gofmt and go vet.
// It must also pass the unused and staticcheck linters, if a golangci-lint binary is named:
//
//	POOLGEN_LINTER=$(command -v golangci-lint) go test ./internal/pairwise
//
// A second test draws specs at random, valid or not, beside code that declares awkward names, and
// requires that whichever are accepted type-check. To try others:
//
//	go test ./internal/pairwise -run TestAcceptedSpecs -seed 7 -specs 1000
//
// To keep the module with the pools, for reading or to follow up a failure, give an empty folder
// outside the checkout:
//
//	go test ./internal/pairwise -run TestGeneratedPools -keep /tmp/pools
//
// To cover a new option, add a factor and its rules to options_test.go. If it changes a function
// that the spec names, say how in source_test.go.
package pairwise
