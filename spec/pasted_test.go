package spec

import "testing"

func TestPastedSpecs(t *testing.T) {
	const noBreak = "YAML takes a no-break space (U+00A0) for a letter; use plain spaces, here and on any later line"
	checkDiagnostics(t, []diagnosed{
		{"```yaml\n" + onePool("workers: 4") + "```\n", "1:1: ``` is a Markdown fence, not YAML; remove this line, and any other fence"},
		{onePool("workers: 4") + "~~~\n", "5:1: ~~~ is a Markdown fence, not YAML; remove this line, and any other fence"},
		{"~~~yaml\n" + onePool(""), "1:1: ~~~ is a Markdown fence, not YAML; remove this line, and any other fence"},
		{"pools:\n  P:\n    task: Job\n\u00a0\u00a0\u00a0\u00a0workers: 4\n", "4:1: " + noBreak},
		{"pools:\n  P:\n    task: Job\n  \u00a0\u00a0workers: 4\n    queue: linked\n", "4:3: " + noBreak},
		{onePool("workers:\u00a04"), "4:13: " + noBreak},
		{onePool("workers\u00a0: 4"), "4:12: " + noBreak},
		{onePool("workers:\u00a0\n  core: 4"), "4:13: " + noBreak},
		{onePool("workers: \u00a0\n  # why\n\n  core: 4"), "4:14: " + noBreak},
		{onePool("workers: \u00a0{core: 4}"), "4:14: " + noBreak},
		{onePool("workers: {core: 4}\u00a0"), "4:23: " + noBreak},
		{onePool("workers: 4\u00a0# why"), "4:15: " + noBreak},
		{"pools:\n  P:\n    task:\u00a0Job\n", "3:10: " + noBreak},
		{"pools:\n  P:\n    task:\u00a0Job\n    workers: 4\n", "3:10: " + noBreak},
		{"pools:\n\u00a0\u00a0P:\n\u00a0\u00a0\u00a0\u00a0task: Job\n", "2:1: " + noBreak},
		{onePool("workers:\u20094"), "4:13: YAML takes a typographic space (U+2009) for a letter; use plain spaces, here and on any later line"},
		{onePool("timings: maybe # so:\u00a0it is"), `4:14: timings cannot be "maybe"; write true or false`},
		{onePool("workers: {core: 1,\u00a0max: 2}"), "4:23: " + noBreak},
		{onePool("\u200bworkers: 4"), "4:5: YAML takes an invisible character (U+200B) for a letter; use plain spaces, here and on any later line"},
		{onePool("workers: 4 # caf\xe9"), "4:21: the byte 0xE9 is not UTF-8; save the file as UTF-8"},
		{onePool("doc: é\x1b[0m"), "4:11: YAML does not allow the control character U+001B; remove it, and save the file as UTF-8"},
		{onePool("result: “[]byte”"), `4:13: result is in curly quotes, which YAML takes for letters; write "[]byte", in straight quotes`},
		{onePool("policy: ‘abort’"), `4:13: policy is in curly quotes, which YAML takes for letters; write "abort", in straight quotes`},
		{"pools: {P: {task: “[]byte”}}", `1:19: YAML takes curly quotes for letters; write task: "[]byte", in straight quotes`},
		// In text they are the author's own, and hide no error.
		{onePool("doc: |\n  “Quoted”:\u00a0so\n  ```\n  \u00a0x\ntimings: maybe"), `8:14: timings cannot be "maybe"; write true or false`},
	})
}
