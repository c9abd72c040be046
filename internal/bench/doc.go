// Bench times generated pools beside other ways to run the same tasks.
//
// Usage:
//
//	go run . [-workloads tiny,...] [-rounds n] [-write ../../docs]
//
// It prints a Markdown table for each workload. With -write it also replaces those
// tables in performance.md, and the chart in performance.svg, in that folder.
// The flags -raw and -compare serve scripts/compare-speed. With -raw, -cpuprofile shows the generated pools alone.
//
// A workload is one kind of work, the cells in which it is measured, and the
// contenders that do it. Each round runs every contender once in every cell, so
// that a slow spell of the machine falls on all alike. Compare figures only within
// one run.
//
// The pools of withpools.yaml are generated for each run, so the current folder must be
// this one, and the files have the build tag "withpools". See package withpools.
//
// Two workloads need a build tag, so this command runs each in a build of its own. With "timedlock",
// an overlay times the pools' locks. With "controllerruntime", that rival is compiled, which takes
// minutes the first time. The tests leave that rival out, unless they are run as
//
//	go test -race -tags controllerruntime .
//
// To add a workload, declare it in a workload_*.go file, list it in [workloads] and
// give it a pair of markers in performance.md. The tests then cover it. Beside
// rivals, the names of the generated pools must start with "poolgen".
//
// Adaptive pools are measured on fake time, by the tests in the folder adaptive.
package main
