package specialise

import (
	"go/format"
	"io/fs"
	"strings"
	"testing/fstest"

	"github.com/poolgen/poolgen/templates"
)

// scaffold is what a small template can count on, and is not emitted.
const scaffold = `package templates

type Options struct{}

var opt Options

func (Options) On() bool  { return true }
func (Options) Off() bool { return false }

type layer int

const (
	outerLayer layer = iota - 1
	setupLayer
)

var seam struct {
	Each   func(n int)
	Any    func(n int) bool
	One    func(n int) int
	Fixed  func() int
	Around func(n int, inner func())
}

type xPoolGone int
type xPoolStandIn struct{}

func (xPoolStandIn) size() int { return 0 }

var a, b, c, d bool

func effect() bool { return true }
func note(...int)  {}
`

// specialised returns the formatted engine of one template, with the option On and without xPoolGone.
func specialised(template string) (string, error) {
	plug, err := fs.ReadFile(templates.Files, "plug.go")
	if err != nil {
		return "", err
	}
	const clause = "package templates\n\n"
	p, err := load(fstest.MapFS{
		"plug.go": {Data: plug}, "scaffold.go": {Data: []byte(scaffold)}, "t.go": {Data: []byte(clause + template + "\n")},
	}, []string{"t.go"})
	if err != nil {
		return "", err
	}
	engine, err := p.specialise(Variant{Options: map[string]bool{"On": true}, Absent: []string{"xPoolGone"}})
	if err != nil {
		return "", err
	}
	source, err := format.Source([]byte(clause + engine.Source(func(use Use) string { return use.Name })))
	return strings.TrimSpace(strings.TrimPrefix(string(source), clause)), err
}
