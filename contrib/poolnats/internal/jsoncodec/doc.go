// Package jsoncodec is the default encoding of tasks. It is encoding/json, made strict: the encoder
// refuses a task that would not decode to the same value, and the decoder refuses an unknown field.
//
// The package works on values and bytes alone. Its errors name poolnats's Config.Encode as the way out.
package jsoncodec
