package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/gen/internal/resolve"
)

// signatureChecks returns declarations that compile only while the user's functions have the types that the
// adapters were written for. A call alone would drop a new result, and take a nil *MyError for a failure.
// They are in a function that never runs, since the value of a name such as server.Handle may not exist yet.
func signatureChecks(names *namer, pool *resolve.Pool) string {
	var checks []string
	var helpers strings.Builder
	for _, f := range pool.Funcs() {
		if f.Type == nil {
			continue
		}
		funcType, open := spellFuncType(names, f.Type)
		check := fmt.Sprintf("var _ %s = %s", funcType, funcValue(names, f))
		if open != nil {
			helper := names.declare(fmt.Sprint("xPoolFits", len(checks)+1))
			fmt.Fprintf(&helpers, "\nfunc %s[%s interface{}](%s) {}\n", helper, strings.Join(open, ", "), funcType)
			check = fmt.Sprintf("%s(%s)", helper, funcValue(names, f))
		}
		if !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	if checks == nil {
		return ""
	}
	body := strings.Join(checks, "\n")
	if len(checks) > 1 {
		body = "\n" + body + "\n"
	}
	return "\n// An error here means that a signature has changed: run poolgen again.\nfunc _() {" + body + "}\n" + helpers.String()
}

// spellFuncType spells t. For each part that is not one of the pool's own types it writes a new
// type parameter, and open lists their names.
func spellFuncType(names *namer, t *resolve.FuncType) (text string, open []string) {
	list := func(types []resolve.Expr) string {
		var parts []string
		for _, part := range types {
			spelled := names.expr(part)
			if part == nil {
				spelled = names.poolName(fmt.Sprint("xPoolT", len(open)+1))
				open = append(open, spelled)
			}
			parts = append(parts, spelled)
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	params := t.Params
	if t.Owner != nil {
		params = slices.Concat([]resolve.Expr{t.Owner}, params)
	}
	text = "func" + list(params)
	if t.Results != nil {
		text += " " + list(t.Results)
	}
	return text, open
}

// funcValue returns an expression that has f's type.
func funcValue(names *namer, f *resolve.Func) string {
	if f.Form == resolve.TaskItself {
		return names.name("xPoolTask") + "(" + names.name("nil") + ")"
	}
	if f.Type.Owner == nil {
		return names.expr(f.Name)
	}
	owner := names.expr(f.Type.Owner)
	if strings.HasPrefix(owner, "*") {
		owner = "(" + owner + ")"
	}
	return owner + "." + names.expr(f.Name)
}
