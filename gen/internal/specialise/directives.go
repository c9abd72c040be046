package specialise

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strings"
)

// conditionPrefix matches the "// [COND] " that makes a line of a comment depend on options.
var conditionPrefix = regexp.MustCompile(`^// \[([!(]*(?:[A-Z]|false)[^\]]*)\] `)

// optionCondition is a condition that a comment states, such as "Result && !Context".
// A nil one always holds.
type optionCondition func(options map[string]bool) bool

func (e *Engine) holds(condition optionCondition) bool {
	return condition == nil || condition(e.Options)
}

// directiveCondition returns the condition of the //poolgen:if that ends a comment, or nil.
func (p *program) directiveCondition(comment *ast.CommentGroup) optionCondition {
	if comment == nil {
		return nil
	}
	last := comment.List[len(comment.List)-1]
	if text, ok := strings.CutPrefix(last.Text, "//poolgen:if "); ok {
		return p.parseCondition(last.Pos(), text)
	}
	return nil
}

// lineCondition splits a line of a comment into its "[COND]", if it has one, and its words.
func (p *program) lineCondition(at token.Pos, line string) (condition optionCondition, rest string) {
	match := conditionPrefix.FindStringSubmatch(line)
	if match == nil {
		return nil, strings.TrimPrefix(line, "//")
	}
	return p.parseCondition(at, match[1]), line[len(match[0]):]
}

func (p *program) parseCondition(at token.Pos, text string) optionCondition {
	syntax, _ := parser.ParseExpr(text) // what does not parse does not compile either
	condition := p.compileCondition(syntax)
	if condition == nil {
		p.failf(at, "%q is not a condition on options", text)
	}
	return condition
}

// compileCondition returns nil unless e consists of options, false, !, && and ||.
func (p *program) compileCondition(e ast.Expr) optionCondition {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		// No option is called false, so looking that up gives false.
		if e.Name == "false" || p.member(p.lookUp("Options"), e.Name) != nil {
			return func(options map[string]bool) bool { return options[e.Name] }
		}
	case *ast.UnaryExpr:
		x := p.compileCondition(e.X)
		if x != nil && e.Op == token.NOT {
			return func(options map[string]bool) bool { return !x(options) }
		}
	case *ast.BinaryExpr:
		x, y := p.compileCondition(e.X), p.compileCondition(e.Y)
		if x == nil || y == nil {
			return nil
		}
		switch e.Op {
		case token.LAND:
			return func(options map[string]bool) bool { return x(options) && y(options) }
		case token.LOR:
			return func(options map[string]bool) bool { return x(options) || y(options) }
		}
	}
	return nil
}
