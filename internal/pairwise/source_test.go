package pairwise

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// source is the spec and the user's code for one row.
type source struct {
	row      row
	pool     map[string]any // the spec's keys
	decls    []string
	receiver bool // some function is a method of Service
}

// sourceFiles returns the files of a package that has the pool which r describes.
func sourceFiles(r row) (map[string]string, error) {
	s := &source{row: r, pool: map[string]any{"task": "Job"}}
	for _, f := range options.factors {
		if f.literal && r.has(f.name) {
			s.set(f.name, r[f.name])
		}
	}
	s.decls = append(s.decls, "type Report struct{ Size int }", "type Conn struct{ ID int }", "type Service struct{}")
	s.addHandler()
	s.addSelector("queue.by", "account", "string", "Rank")
	s.addSelector("coalesce.by", "identify", "[2]int", "Rank")
	s.addSelector("weight.by", "weigh", "uint64", "Bytes")
	s.addCallbacks()
	s.addConstructorCall()

	spec, err := yaml.Marshal(map[string]any{"pools": map[string]any{r["name"]: s.pool}})
	code := strings.Join(s.decls, "\n\n") + "\n"
	for _, pkg := range []string{"time", "context"} {
		if strings.Contains(code, pkg+".") {
			code = fmt.Sprintf("import %q\n\n%s", pkg, code)
		}
	}
	return map[string]string{"poolgen.yaml": string(spec), "user.go": "package pool\n\n" + code}, err
}

// set writes a key of the spec, such as policy or queue.kind.
func (s *source) set(path, value string) {
	section, name, nested := strings.Cut(path, ".")
	if !nested {
		s.pool[path] = value
		return
	}
	keys, ok := s.pool[section].(map[string]string)
	if !ok {
		keys = make(map[string]string)
		s.pool[section] = keys
	}
	keys[name] = value
}

// when returns the type in a list, which is empty unless the row has the factor.
func (s *source) when(factor, typ string) []string {
	if !s.row.has(factor) {
		return nil
	}
	return []string{typ}
}

func (s *source) state() []string  { return s.when("workers.state", "*Conn") }
func (s *source) result() []string { return s.when("result", "Report") }

// handlerSignature is that of a handler which takes the task types, if any, after the state.
func (s *source) handlerSignature(task ...string) signature {
	ctx := "context.Context"
	if s.row["kind"] == "forkjoin" {
		ctx = "*" + s.row["name"] + "Scope"
	}
	result := s.result()
	if s.row.has("batch") && len(task) > 0 {
		task, result = []string{"[]Job"}, s.when("result", "[]Report")
	}
	return signature{
		params:  slices.Concat(s.when("handler ctx", ctx), s.state(), task),
		results: slices.Concat(result, s.when("handler error", "error")),
	}
}

func (s *source) addHandler() {
	form := s.row["handler"]
	if form == "task itself" {
		s.decls = append(s.decls, "type Job func"+s.handlerSignature().String())
		return
	}
	if s.row["queue.kind"] == "priority" && !s.row.has("queue.by") {
		s.decls = append(s.decls, "type Job int")
	} else {
		s.decls = append(s.decls, "type Job struct{ Rank, Bytes int }")
	}
	if form == "passed" {
		s.decls = append(s.decls, "func handle"+s.handlerSignature("Job").withBody())
		return
	}
	owners := map[string]string{"receiver method": "*Service", "task method": "Job", "state method": "*Conn"}
	s.declare("handler", "handle", owners[form], s.handlerSignature("Job"))
}

// addSelector gives the key the function, method or field of the task that the row asks for.
func (s *source) addSelector(path, function, result, field string) {
	sig := signature{params: []string{"Job"}, results: []string{result}}
	switch s.row[path] {
	case "function":
		s.declare(path, function, "", sig)
	case "method":
		s.declare(path, function, "Job", sig)
	case "field":
		s.set(path, "Job."+field)
	}
}

func (s *source) addCallbacks() {
	task, failure := []string{"Job"}, []string{"error"}
	s.addCallback("workers.start", nil, s.state())
	s.addCallback("workers.stop", s.state(), nil)
	s.addCallback("hooks.before", task, nil)
	s.addCallback("hooks.after", slices.Concat(task, s.result(), failure), nil)
	s.addCallback("hooks.error", slices.Concat(task, failure), nil)
	s.addCallback("hooks.retry", slices.Concat(task, failure, []string{"time.Duration"}), nil)
	s.addCallback("hooks.drop", slices.Concat(task, failure), nil)
	s.addCallback("hooks.reject", task, failure)
	s.addCallback("hooks.terminated", nil, nil)
}

// addCallback declares the key's function, if the row has it, with the optional parts that the row names.
func (s *source) addCallback(path string, params, results []string) {
	if !s.row.has(path) {
		return
	}
	var owner string
	switch form := s.row["callbacks"]; {
	case form == "receiver method":
		owner = "*Service"
	case form == "argument method" && len(params) > 0:
		owner = params[0]
	}
	if strings.Contains(s.row[path], "ctx") {
		params = slices.Concat([]string{"context.Context"}, params)
	}
	if strings.Contains(s.row[path], "error") {
		results = slices.Concat(results, []string{"error"})
	}
	if strings.Contains(s.row[path], "amends") {
		results = []string{"context.Context"}
	}
	_, name, _ := strings.Cut(path, ".")
	s.declare(path, name+"Callback", owner, signature{params, results})
}

// declare adds a function, or a method if there is an owner, and names it in the spec.
// The name is unexported, so the linter notices if the pool never calls it.
func (s *source) declare(path, name, owner string, sig signature) {
	if owner == "" {
		s.set(path, name)
		s.decls = append(s.decls, "func "+name+sig.withBody())
		return
	}
	s.receiver = s.receiver || owner == "*Service"
	sig.params = slices.DeleteFunc(slices.Clone(sig.params), func(typ string) bool { return typ == owner })
	s.set(path, fmt.Sprintf("(%s).%s", owner, name))
	s.decls = append(s.decls, fmt.Sprintf("func (%s) %s%s", owner, name, sig.withBody()))
}

// addConstructorCall checks the constructor's parameters, and keeps an unexported pool from being unused as a whole.
func (s *source) addConstructorCall() {
	constructor := map[string]string{"Work": "NewWorkPool", "work": "newWorkPool"}[s.row["name"]]
	var args []string
	if s.receiver {
		args = append(args, "&Service{}")
	}
	if s.row["handler"] == "passed" {
		args = append(args, "handle")
	}
	s.decls = append(s.decls, fmt.Sprintf("func Open() (any, error) { return %s(%s) }", constructor, strings.Join(args, ", ")))
}

// signature lists a function's types.
type signature struct{ params, results []string }

func (s signature) String() string {
	params, results := "("+strings.Join(s.params, ", ")+")", strings.Join(s.results, ", ")
	if len(s.results) > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace(params + " " + results)
}

// withBody adds a body that returns zero values. One that panicked would be shorter,
// but staticcheck would then take the code after each call for dead.
func (s signature) withBody() string {
	if len(s.results) == 0 {
		return s.String() + " {}"
	}
	return fmt.Sprintf("(%s) (_ %s) { return }", strings.Join(s.params, ", "), strings.Join(s.results, ", _ "))
}
