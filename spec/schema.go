package spec

import _ "embed" // for the schema

//go:embed schema.json
var schema string

// Schema returns the JSON Schema of a spec, for editors. It takes every spelling
// that [Parse] does, and offers the documented one. Parse alone checks the range
// of a value that is text, and how the keys combine.
func Schema() []byte { return []byte(schema) }
