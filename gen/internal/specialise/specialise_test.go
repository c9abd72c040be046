package specialise

import "testing"

func TestRules(t *testing.T) {
	for name, c := range map[string]struct{ template, want string }{
		"a branch goes with its comments": {
			"func F() {\n\t// stays\n\tnote(1)\n\t// goes\n\tif opt.Off() {\n\t\tnote(2) // goes\n\t}\n\tif opt.On() {\n\t\t// moves out\n\t\tnote(3)\n\t} else {\n\t\tnote(4)\n\t}\n}",
			"func F() {\n\t// stays\n\tnote(1)\n\t// moves out\n\tnote(3)\n}",
		},
		"an else-if is folded": {
			"func F() {\n\tif a {\n\t\tnote(1)\n\t} else if opt.Off() {\n\t\tnote(2)\n\t} else if opt.On() {\n\t\tnote(3)\n\t}\n\tif a {\n\t\tnote(1)\n\t} else if opt.Off() {\n\t\tnote(2)\n\t}\n}",
			"func F() {\n\tif a {\n\t\tnote(1)\n\t} else {\n\t\tnote(3)\n\t}\n\tif a {\n\t\tnote(1)\n\t}\n}",
		},
		"only the needed parentheses stay": {
			"func F() bool { return a && (opt.Off() || b == c) && (d || opt.On() && a) && !(opt.On() && b) }",
			"func F() bool { return a && b == c && (d || a) && !b }",
		},
		"a true case becomes the default": {
			"func F() {\n\tswitch {\n\tcase a:\n\t\t// stays\n\t// goes\n\tcase opt.Off() && b:\n\t\t// goes\n\tcase opt.On():\n\t\tnote()\n\tcase d:\n\t}\n}",
			"func F() {\n\tswitch {\n\tcase a:\n\t\t// stays\n\tdefault:\n\t\tnote()\n\t}\n}",
		},
		"a comment is filled anew, with what others add": {
			"// F is\n// [Off] not\n// [On && !Off] here.\nfunc F() {}\n\n//poolgen:doc F\n// It stays.",
			"// F is here. It stays.\nfunc F() {}",
		},
		"a declaration may depend on an option": {
			"// F goes.\n//\n//poolgen:if Off\nfunc F() {}\n\n// G stays.\n//\n//poolgen:if On\nfunc G() {}",
			"// G stays.\nfunc G() {}",
		},
		"what only a cut branch used goes": {
			"type T struct {\n\ta, b int\n\tc    u\n}\n\ntype u struct{ next *u }\n\nfunc (*u) F() {}\n\n" +
				"func F(gone xPoolGone, n int) int {\n\tm := n\n\tt := T{a: n, b: m, c: u{}}\n\tif opt.Off() {\n\t\tt.b++\n\t\tt.c.F()\n\t}\n\treturn t.a\n}",
			"type T struct {\n\ta int\n}\n\nfunc F(n int) int {\n\tt := T{a: n}\n\treturn t.a\n}",
		},
		"a name is not kept by its namesake": {
			"type T struct {\n\tsize int\n\tkept int\n}\n\ntype U struct{ size int }\n\nfunc F(t T, u U) int { return t.kept + u.size }",
			"type T struct {\n\tkept int\n}\n\ntype U struct{ size int }\n\nfunc F(t T, u U) int { return t.kept + u.size }",
		},
		"a local is not taken for an option": {
			"type T struct{}\n\nfunc (T) Off() bool { return true }\n\nfunc F(opt T) {\n\tif opt.Off() {\n\t\tnote()\n\t}\n}",
			"type T struct{}\n\nfunc (T) Off() bool { return true }\n\nfunc F(opt T) {\n\tif opt.Off() {\n\t\tnote()\n\t}\n}",
		},
		"an unread variable leaves its effect": {
			"func F() {\n\tx := effect()\n\tif opt.Off() && x {\n\t\tnote()\n\t}\n}",
			"func F() {\n\t_ = effect()\n}",
		},
		"an emptied if leaves its effect": {
			"func F() {\n\tif effect() {\n\t\tseam.Each(1)\n\t}\n\tif a {\n\t\tseam.Each(1)\n\t}\n}",
			"func F() {\n\tif effect() {\n\t}\n}",
		},
		"an effect may be for a field that is read later": {
			"type T struct{ ok bool }\n\nfunc F() T { return T{ok: effect()} }\n\nfunc G(t T) bool { return t.ok }",
			"type T struct{ ok bool }\n\nfunc F() T { return T{ok: effect()} }\n\nfunc G(t T) bool { return t.ok }",
		},
		"a literal's key may be any expression": {
			"func F() map[int]bool { return map[int]bool{1 + 1: a} }",
			"func F() map[int]bool { return map[int]bool{1 + 1: a} }",
		},
		"an absent result is cut": {
			"func F() (xPoolGone, error) { return 0, nil }",
			"func F() error { return nil }",
		},
		"pick chooses": {
			"func F() int { return 2 * pick(opt.Off(), 1, 2+3) }",
			"func F() int { return 2 * (2 + 3) }",
		},
		"bodies run in turn": {
			"var _ = plug(Options.On, &seam.Each, func(n int) { note(n, 2) })\nvar _ = plug(Options.Off, &seam.Each, func(n int) { note(n, 3) })\n" +
				"var _ = plugAt(outerLayer, Options.On, &seam.Each, func(n int) { note(n, 1) })\n\nfunc F(n int) {\n\tseam.Each(n)\n}",
			"func F(n int) {\n\tnote(n, 1)\n\tnote(n, 2)\n}",
		},
		"any body may say yes": {
			"var _ = plug(Options.On, &seam.Any, func(n int) bool { return n > 1 })\nvar _ = plug(Options.On, &seam.Any, func(n int) bool { return b })\n\n" +
				"func F(n int) bool { return a && seam.Any(n) }",
			"func F(n int) bool { return a && (n > 1 || b) }",
		},
		"two negations cancel": {
			"var _ = plug(Options.On, &seam.Any, func(n int) bool { return !b })\n\nfunc F(n int) bool { return a && !seam.Any(n) }",
			"func F(n int) bool { return a && b }",
		},
		"bodies nest": {
			"var _ = plug(Options.On, &seam.Around, func(n int, inner func()) {\n\tif a {\n\t\tinner()\n\t}\n})\n" +
				"var _ = plugAt(outerLayer, Options.On, &seam.Around, func(n int, inner func()) {\n\tdefer note(n)\n\tinner()\n})\n\n" +
				"func F(n int) {\n\tseam.Around(n, func() { note() })\n}",
			"func F(n int) {\n\tdefer note(n)\n\tif a {\n\t\tnote()\n\t}\n}",
		},
		"an argument may be a name of another package": {
			"import \"math\"\n\nvar _ = plug(Options.On, &seam.Each, func(n int) { note(n, -n) })\n\nfunc F() {\n\tseam.Each(math.MaxInt8)\n}",
			"func F() {\n\tnote(math.MaxInt8, -math.MaxInt8)\n}",
		},
		"an argument may be a seam without parameters": {
			"var _ = plug(Options.On, &seam.Fixed, func() int { return 1 + 2 })\nvar _ = plug(Options.On, &seam.Each, func(n int) { note(n, 2*n) })\n\n" +
				"func F() {\n\tseam.Each(seam.Fixed())\n}",
			"func F() {\n\tnote(1+2, 2*(1+2))\n}",
		},
		"each call has its own argument": {
			"import \"math\"\n\nvar _ = plug(Options.On, &seam.Any, func(n int) bool { return n > 1 })\n\n" +
				"func F(n int) bool { return seam.Any(math.MaxInt8) && seam.Any(n) }",
			"func F(n int) bool { return math.MaxInt8 > 1 && n > 1 }",
		},
		"an empty seam vanishes": {
			"func F(n int) {\n\tseam.Each(n)\n\tif seam.Any(n) || !empty(&seam.One) {\n\t\tnote(1)\n\t}\n\tseam.Around(n, func() { note(2) })\n}",
			"func F(n int) {\n\tnote(2)\n}",
		},
		"a stand-in becomes the type bound to it": {
			"type xPoolReal struct{}\n\nvar _ = bind[xPoolStandIn, xPoolReal](Options.On)\n\nfunc (xPoolReal) size() int { return 1 }\n\nfunc F(q xPoolStandIn) int { return q.size() }",
			"type xPoolReal struct{}\n\nfunc (xPoolReal) size() int { return 1 }\n\nfunc F(q xPoolReal) int { return q.size() }",
		},
		"a part gives its fields": {
			"type T struct {\n\tone int\n\tpart\n}\n\ntype part struct {\n\ttwo, unread int\n}\n\nfunc F(t T) int { return t.one + t.two }",
			"type T struct {\n\tone int\n\ttwo int\n}\n\nfunc F(t T) int { return t.one + t.two }",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := specialised(c.template); err != nil || got != c.want {
				t.Errorf("got\n%s\nwant\n%s\nerror: %v", got, c.want, err)
			}
		})
	}
}
