package specialise

import (
	"strings"
	"testing"
)

func TestABreachOfTheRulesIsNamed(t *testing.T) {
	const each, use = "var _ = plug(Options.On, &seam.Each, ", "; func F(n int) { seam.Each(n); note() }"
	for template, want := range map[string]string{
		"func F() { if effect() && opt.Off() { note() } }":                        "effect() may have effects, and this variant would drop it",
		"func F(ch chan bool) { if <-ch || opt.On() { note() } }":                 "<-ch may have effects",
		"func F() bool { return pick(opt.On(), a, effect()) }":                    "effect() may have effects",
		"type T struct{ ok bool }; func F() T { return T{ok: effect()} }":         "effect() may have effects",
		"func F() bool { return opt.On() }":                                       "opt.On() can only decide an if, a case or a pick",
		"func F() bool { return a && opt.Off() }":                                 "is constant in this variant",
		"func F() int { return pick(a, 1, 2) }":                                   "pick needs a condition on options alone",
		"func F() { if note(); opt.On() { note() } }":                             "needs a line of its own",
		"func F() int { return min(1, 2) }":                                       "a user's package may declare min",
		"func F(n int) int { return seam.One(n) }":                                "seam.One needs one body, and has 0",
		"func F(q xPoolStandIn) {}; var _ = bind[xPoolStandIn, int](Options.Off)": "no type is bound to xPoolStandIn",
		"func F(n int) { seam.Around(n, F2) }; func F2() {}":                      "must be a function literal",
		"// [Of] F is.\nfunc F() {}":                                              `"Of" is not a condition on options`,
		"//poolgen:doc G\n// It is.":                                              "there is no G to add this comment to",
		"func F() { g() }\n\n//poolgen:if Off\nfunc g() {}":                       "this variant lacks g",
		"const ( x = 1; y = 2 )":                                                  "declare these one by one",
		"var _ = 1":                                                               "var _ is only for plug",
		each + "F)" + use:                                                         "must be a function literal",
		each + "func(n int) { defer note() })" + use:                              "this defer would reach beyond its body in F",
		each + "func(n int) { if a { return }; note() })" + use:                   "this return would reach beyond its body in F",
		each + "func(n int) { n++ })" + use:                                       "cannot assign its parameter n",
		each + "func(n int) { recover() })" + use:                                 "cannot call recover",
		each + "func(m int) { note(m) })" + use:                                   "must be a variable called m",
		each + "func(_ int) { n := 1; note(n) })" + use:                           "n is declared in F too",
	} {
		_, err := specialised(template)
		if err == nil || !strings.HasPrefix(err.Error(), "templates/t.go:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant a position and %q", template, err, want)
		}
	}
}

// A body may mention its parameter often or never, and only later.
func TestAnArgumentThatMayChangeOrHaveEffectsIsRefused(t *testing.T) {
	const bodies = `var _ = plug(Options.On, &seam.Each, func(n int) { note(n, n) })
var _ = plug(Options.On, &seam.Fixed, func() int { return next() })
var _ = plug(Options.On, &seam.One, func(n int) int { return n })
func next() int { return 1 }
`
	for _, argument := range []string{"t.n", "next()", "seam.Fixed()", "seam.One(n)"} {
		_, err := specialised(bodies + "func F(n int, t struct{ n int }) { seam.Each(" + argument + ") }")
		if err == nil || !strings.Contains(err.Error(), "must be a variable called n") {
			t.Errorf("%s: got %v", argument, err)
		}
	}
}
