package spec

import _ "embed" // for the schema

//go:embed schema.json
var schema string

// Schema returns the JSON Schema of a spec, for editors. It describes the
// file's shape, in the documented spelling of each key and value; [Parse] also
// takes other spellings, and alone checks how the keys combine.
func Schema() []byte { return []byte(schema) }
