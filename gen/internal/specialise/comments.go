package specialise

import (
	"go/token"
	"regexp"
	"strings"
)

// commentWidth leaves room for a pool's name, which is longer than the templates' X.
const commentWidth = 84

// ifDirective matches a //poolgen:if line, with the empty comment line that gofmt puts above it.
var ifDirective = regexp.MustCompile(`(?m)(^//\n)?^//poolgen:if .*\n`)

// gap returns the text between two pieces of syntax, with its comments as the variant has them.
func (w *writer) gap(from, to token.Pos) string { return w.gapBeforeDeclaration(from, to, "") }

// gapBeforeDeclaration returns the text above a declaration or field, with its comments as the
// variant has them. The //poolgen:doc comments for docTarget are added to the first paragraph.
func (w *writer) gapBeforeDeclaration(from, to token.Pos, docTarget string) string {
	text := w.textBetween(from, to)
	if w.spell == nil || !strings.Contains(text, "//") {
		return text
	}
	text = ifDirective.ReplaceAllString(text, "")

	var out strings.Builder
	var paragraph []string
	// The extra line break ends the last paragraph, and is removed again below.
	for line := range strings.Lines(text + "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, "\t"), "// ") {
			paragraph = append(paragraph, line)
			continue
		}
		out.WriteString(w.paragraph(from, paragraph, docTarget))
		out.WriteString(line)
		paragraph = nil
		docTarget = ""
	}
	text = strings.TrimSuffix(out.String(), "\n")
	return emittedName.ReplaceAllStringFunc(text, func(name string) string { return w.spell(Use{Name: name}) })
}

// paragraph cuts the lines of a comment whose conditions fail, and adds the //poolgen:doc
// comments for docTarget. A paragraph with neither keeps its line breaks; any other is wrapped anew.
func (w *writer) paragraph(at token.Pos, lines []string, docTarget string) string {
	if len(lines) == 0 {
		return ""
	}
	var words []string
	needsWrapping := false
	addLine := func(line string) {
		condition, text := w.lineCondition(at, strings.TrimLeft(line, "\t"))
		if condition != nil {
			needsWrapping = true
		}
		if w.holds(condition) {
			words = append(words, strings.Fields(text)...)
		}
	}
	for _, line := range lines {
		addLine(line)
	}
	for _, addition := range w.docAdditions[docTarget] {
		if !w.holds(addition.file.condition) {
			continue
		}
		needsWrapping = true
		for _, line := range addition.lines {
			addLine(line.Text)
		}
	}
	if !needsWrapping {
		return strings.Join(lines, "")
	}
	indent, _, _ := strings.Cut(lines[0], "//")
	return wrap(indent+"//", words)
}

// wrap sets words in lines that each begin with prefix.
func wrap(prefix string, words []string) string {
	var out strings.Builder
	for len(words) > 0 {
		line := prefix + " " + words[0]
		words = words[1:]
		for len(words) > 0 && len(line)+1+len(words[0]) <= commentWidth {
			line += " " + words[0]
			words = words[1:]
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

// leadingStart returns where the code at pos begins, counting its indentation and the comment
// above it. A comment that is indented further belongs to the code before. If other code
// precedes pos on its line, the result is pos.
func (p *program) leadingStart(pos token.Pos) token.Pos {
	start := p.lineStart(pos)
	indent := p.textBetween(start, pos)
	if strings.TrimLeft(indent, "\t") != "" {
		return pos
	}
	for {
		lineAbove := p.lineStart(start - 1)
		if !strings.HasPrefix(p.text[lineAbove:], indent+"//") {
			return start
		}
		start = lineAbove
	}
}

func (p *program) lineStart(pos token.Pos) token.Pos {
	return token.Pos(strings.LastIndexByte(p.text[:pos], '\n') + 1)
}

// trailingEnd returns where the code before pos ends, counting the comment beside it and the
// line break. If other code follows pos on its line, the result is pos.
func (p *program) trailingEnd(pos token.Pos) token.Pos {
	rest, _, _ := strings.Cut(p.text[pos:], "\n")
	if code := strings.TrimSpace(rest); code != "" && !strings.HasPrefix(code, "//") {
		return pos
	}
	return pos + token.Pos(len(rest)+1)
}
