package specialise

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strings"
)

// commentWidth leaves room for a pool's name, which is longer than the templates' X.
const commentWidth = 84

var (
	conditional = regexp.MustCompile(`^// \[([!(]*(?:[A-Z]|false)[^\]]*)\] `)
	directive   = regexp.MustCompile(`(?m)(^//\n)?^//poolgen:if .*\n`)
	ownName     = regexp.MustCompile(`\b(NewXPool|X(Pool|Future|Scope|Fork)|xPool\w+)\b`)
)

// optionCondition is a condition on options alone, as comments spell them. A nil one holds.
type optionCondition func(options map[string]bool) bool

func (e *Engine) holds(g optionCondition) bool { return g == nil || g(e.Options) }

// directive returns the condition with which a comment ends.
func (p *program) directive(comment *ast.CommentGroup) optionCondition {
	if comment == nil {
		return nil
	}
	last := comment.List[len(comment.List)-1]
	if text, ok := strings.CutPrefix(last.Text, "//poolgen:if "); ok {
		return p.parseCondition(last.Pos(), text)
	}
	return nil
}

// lineCondition returns the condition with which a line of a comment begins, and the rest of it.
func (p *program) lineCondition(at token.Pos, line string) (optionCondition, string) {
	if match := conditional.FindStringSubmatch(line); match != nil {
		return p.parseCondition(at, match[1]), line[len(match[0]):]
	}
	return nil, strings.TrimPrefix(line, "//")
}

func (p *program) parseCondition(at token.Pos, text string) optionCondition {
	var compile func(ast.Expr) optionCondition
	compile = func(e ast.Expr) optionCondition {
		switch e := ast.Unparen(e).(type) {
		case *ast.Ident:
			if e.Name == "false" || p.member(p.pkg.Scope().Lookup("Options"), e.Name) != nil {
				return func(options map[string]bool) bool { return options[e.Name] }
			}
		case *ast.UnaryExpr:
			if x := compile(e.X); e.Op == token.NOT {
				return func(options map[string]bool) bool { return !x(options) }
			}
		case *ast.BinaryExpr:
			if x, y := compile(e.X), compile(e.Y); e.Op == token.LAND {
				return func(options map[string]bool) bool { return x(options) && y(options) }
			} else if e.Op == token.LOR {
				return func(options map[string]bool) bool { return x(options) || y(options) }
			}
		}
		p.failf(at, "%q is not a condition on options", text)
		return nil
	}
	syntax, _ := parser.ParseExpr(text)
	return compile(syntax)
}

// gap returns the text between two pieces of syntax, with its comments as the variant has them.
func (w *writer) gap(from, to token.Pos) string { return w.gapBeforeDeclaration(from, to, "") }

// gapBeforeDeclaration is gap for the text before a declaration, to whose comment other files may add.
func (w *writer) gapBeforeDeclaration(from, to token.Pos, target string) string {
	text := w.textBetween(from, to)
	if w.spell == nil || !strings.Contains(text, "//") {
		return text
	}
	var out strings.Builder
	var paragraph []string
	for line := range strings.Lines(directive.ReplaceAllString(text, "") + "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, "\t"), "// ") {
			paragraph = append(paragraph, line)
			continue
		}
		out.WriteString(w.paragraph(from, paragraph, target) + line)
		paragraph, target = nil, ""
	}
	return ownName.ReplaceAllStringFunc(strings.TrimSuffix(out.String(), "\n"), func(name string) string { return w.spell(Use{Name: name}) })
}

// paragraph cuts the lines whose conditions fail, adds those meant for target, and then
// fills the paragraph anew.
func (w *writer) paragraph(at token.Pos, lines []string, target string) string {
	if len(lines) == 0 {
		return ""
	}
	var words []string
	changed := false
	add := func(line string) {
		condition, text := w.lineCondition(at, strings.TrimLeft(line, "\t"))
		if changed = changed || condition != nil; w.holds(condition) {
			words = append(words, strings.Fields(text)...)
		}
	}
	for _, line := range lines {
		add(line)
	}
	for _, addition := range w.additions[target] {
		if w.holds(addition.file.condition) {
			changed = true
			for _, line := range addition.lines {
				add(line.Text)
			}
		}
	}
	if !changed {
		return strings.Join(lines, "")
	}
	indent, _, _ := strings.Cut(lines[0], "//")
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

// leadingStart returns the start of the line at pos, or of the comment above it. A comment that
// denotes indented further belongs to what went before. If pos does not begin its line, top returns pos.
func (p *program) leadingStart(pos token.Pos) token.Pos {
	lineStart := func(pos token.Pos) token.Pos { return token.Pos(strings.LastIndexByte(p.text[:pos], '\n') + 1) }
	start := lineStart(pos)
	indent := p.textBetween(start, pos)
	if strings.TrimLeft(indent, "\t") != "" {
		return pos
	}
	for strings.HasPrefix(p.text[lineStart(start-1):], indent+"//") {
		start = lineStart(start - 1)
	}
	return start
}

// trailingEnd returns the start of the next line, unless more than a comment follows pos on this one.
func (p *program) trailingEnd(pos token.Pos) token.Pos {
	rest, _, _ := strings.Cut(p.text[pos:], "\n")
	if code := strings.TrimSpace(rest); code != "" && !strings.HasPrefix(code, "//") {
		return pos
	}
	return pos + token.Pos(len(rest)+1)
}
