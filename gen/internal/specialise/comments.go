package specialise

import (
	"regexp"
	"strings"
)

// commentWidth leaves room for a pool's name, which is longer than the templates' X.
const commentWidth = 84

var conditional = regexp.MustCompile(`^\[([!(]*(?:opt|false)[^\]]*)\] `)

// foldComments cuts the comment lines whose conditions fail, and fills the paragraphs
// that had any anew.
func (v Variant) foldComments(text string) string {
	var out strings.Builder
	start, end := 0, 0 // of the paragraph so far
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(strings.TrimLeft(line, "\t"), "// ") {
			out.WriteString(v.foldParagraph(text[start:end]))
			out.WriteString(line)
			start = end + len(line)
		}
		end += len(line)
	}
	return out.String()
}

func (v Variant) foldParagraph(comment string) string {
	if !strings.Contains(comment, "// [") {
		return comment
	}
	var words []string
	folded := false
	for line := range strings.Lines(comment) {
		_, line, _ = strings.Cut(line, "// ")
		if match := conditional.FindStringSubmatch(line); match != nil {
			folded = true
			if line = line[len(match[0]):]; !v.holds(match[1]) {
				continue
			}
		}
		words = append(words, strings.Fields(line)...)
	}
	if !folded {
		return comment
	}
	indent, _, _ := strings.Cut(comment, "//")
	return fill(indent+"//", words)
}

func fill(prefix string, words []string) string {
	var out strings.Builder
	for len(words) > 0 {
		line := prefix + " " + words[0]
		for words = words[1:]; len(words) > 0 && len(line)+1+len(words[0]) <= commentWidth; words = words[1:] {
			line += " " + words[0]
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}
