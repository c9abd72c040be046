// Package spec reads poolgen.yaml into a validated model with every default
// filled in, and provides the file's JSON Schema.
//
// It knows Go's syntax but not its types. A [File] promises the later stages
// that every name is an identifier, that every type and function is a single
// expression with no comment in it, and that every output file lies in the
// spec's folder. Only [File.Header] and [Pool.Doc] are free text, and
// [File.Runtime] has yet to be checked against the module.
//
// A value may have any spelling with one possible meaning, and all give the same
// model. One with several meanings is refused with its cause. Each grammar is
// described beside its parser: switches and other words in words.go, short forms
// in shorthand.go, and quantities in number.go, count.go, duration.go, rate.go,
// weight.go and weight_rate.go.
package spec
