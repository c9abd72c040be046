package specialise

import (
	"go/format"
	"testing"
)

func TestRules(t *testing.T) {
	v := Variant{Options: map[string]bool{"optOn": true, "optOff": false}, Absent: []string{"xPoolGone"}, Keep: []string{"kept"}}
	for name, c := range map[string]struct{ template, want string }{
		"a branch goes with its comments": {
			"func F() {\n\t// stays\n\ta()\n\t// goes\n\tif optOff {\n\t\tb() // goes\n\t}\n\tif optOn {\n\t\t// moves out\n\t\tc()\n\t} else {\n\t\td()\n\t}\n}",
			"func F() {\n\t// stays\n\ta()\n\t// moves out\n\tc()\n}",
		},
		"an else-if is folded": {
			"func F() {\n\tif a {\n\t\tb()\n\t} else if optOff {\n\t\tc()\n\t} else if optOn {\n\t\td()\n\t}\n\tif a {\n\t\tb()\n\t} else if optOff {\n\t\tc()\n\t}\n}",
			"func F() {\n\tif a {\n\t\tb()\n\t} else {\n\t\td()\n\t}\n\tif a {\n\t\tb()\n\t}\n}",
		},
		"only the needed parentheses stay": {
			"func F() bool { return a && (optOff || b == c) && (d || optOn && e) && !(optOn && f) }",
			"func F() bool { return a && b == c && (d || e) && !f }",
		},
		"a true case becomes the default": {
			"func F() {\n\tswitch {\n\tcase a:\n\t\t// stays\n\t// goes\n\tcase optOff && b:\n\t\t// goes\n\tcase optOn:\n\t\tc()\n\tcase d:\n\t}\n}",
			"func F() {\n\tswitch {\n\tcase a:\n\t\t// stays\n\tdefault:\n\t\tc()\n\t}\n}",
		},
		"a comment is filled anew": {
			"// F is\n// [optOff] not\n// [optOn && !optOff] here.\nfunc F() {}",
			"// F is here.\nfunc F() {}",
		},
		"one variant of a method stays": {
			"type T int\n\n// F does.\n//\n//poolgen:if optOff\nfunc (T) F() {}\n\n// F_void does too.\n//\n//poolgen:if optOn\nfunc (T) F_void() {}",
			"type T int\n\n// F does too.\nfunc (T) F() {}",
		},
		"what only a cut branch used goes": {
			"type T struct {\n\ta, b int\n\tc    u\n\tkept int\n}\n\ntype u struct{ next *u }\n\nfunc (*u) F() {}\n\n" +
				"func F(gone xPoolGone, n int) int {\n\tm := n\n\tt := T{a: n, b: m, c: u{}}\n\tif optOff {\n\t\tt.b++\n\t\tt.c.F()\n\t}\n\treturn t.a\n}",
			"type T struct {\n\ta    int\n\tkept int\n}\n\nfunc F(n int) int {\n\tt := T{a: n}\n\treturn t.a\n}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := v.apply(split(packageClause + c.template + "\n")).Source(func(use Use) string { return use.Name })
			got, err := format.Source([]byte(packageClause + "\n" + text))
			if err != nil || string(got) != packageClause+"\n"+c.want+"\n" {
				t.Errorf("got\n%s\nwant\n%s\nerror: %v", got, c.want, err)
			}
		})
	}
}
