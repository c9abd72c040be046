// Package gen turns specs into the files of their pools. It serves the poolgen command, and its
// API may change.
//
// [Plan] finds the specs, parses them, resolves them against their packages, emits each pool and
// compares the result with what is on disk, all in memory. [Strays] finds output whose spec is
// gone, and [Starter] makes a first spec. All three only return a list of [Change].
//
// [Write] applies such a list, and is the only part of the generator that changes the user's
// files. A list never replaces or removes a file that has content which poolgen did not write.
package gen
