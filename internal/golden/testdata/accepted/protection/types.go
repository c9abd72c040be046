// Package protection has three pools that size and protect themselves.
package protection

type Prompt struct {
	Text   string
	Tokens int
}

type Page struct{ Path string }

type Profile struct{ Name string }
