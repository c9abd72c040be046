package resolve_test

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestStandardQualifiers(t *testing.T) {
	enter(t, `
-- go.mod --
module m
go 1.26
-- log/log.go --
package log
type Logger struct{}
-- bare/a.go --
package bare
type list struct{}
func (list) run(int)
-- own/a.go --
package own
import (
	"m/log"
	url "strings"
	"text/template"
)
-- excluded/a.go --
package excluded
-- excluded/a_plan9.go --
package excluded
import (
	"m/log"
	"time"
)
-- unloaded/a.go --
package unloaded
import "example.com/sql/v2"
`)
	const passed = " handler=passed+ctx+err"
	checkSpecs(t, "", []specCase{
		{"bare", "pools: {A: {task: time.Time, result: '[]*http.Request'}}", "bare: task=<time>.Time result=[]*<net/http http>.Request" + passed},
		{"bare", "pools: {B: {task: string, result: string, handler: strings.ToUpper}}", "bare: task=string result=string handler=<strings>.ToUpper"},
		{"bare", "pools: {C: {task: int, handler: list.run}}", "bare: task=int receiver=list handler=receiver.run"},
		{"bare", "imports: {log: m/log}\npools: {D: {task: log.Logger}}", "bare: task=<m/log log>.Logger" + passed},
		{"bare", "pools: {E: {task: rand.Rand}}", "1:19: rand is ambiguous, since several standard packages have that name: add `imports: {rand: crypto/rand}` or `imports: {rand: math/rand}` or `imports: {rand: math/rand/v2}`"},
		{"bare", "pools: {F: {task: user.Account}}", "1:19: undefined: user.Account; user is the standard package os/user, so for another add `imports: {user: its/import/path}`"},
		{"bare", "pools: {G: {task: abi.Type}}", "1:19: undefined: abi; if it is a package, add `imports: {abi: its/import/path}`"},
		{"bare", "pools: {H: {task: log.Logger}}", "1:19: log is ambiguous, since both this module and the standard library have a package of that name: add `imports: {log: log}` or `imports: {log: m/log}`"},
		{"own", "pools: {A: {task: log.Logger, result: url.Builder}}", "own: task=<m/log log>.Logger result=<strings url>.Builder" + passed},
		{"own", "pools: {B: {task: template.Template}}", "own: task=<text/template template>.Template" + passed},
		{"excluded", "pools: {A: {task: time.Time}}", "excluded: task=<time>.Time" + passed},
		{"excluded", "pools: {B: {task: log.Logger}}", "1:19: undefined: log; if it is a package, add `imports: {log: log}` or `imports: {log: m/log}`"},
		{"unloaded", "pools: {A: {task: sql.Row}}", "1:19: undefined: sql; if it is a package, add `imports: {sql: database/sql}` (example.com/sql/v2 did not load: no required module provides package example.com/sql/v2; to add it: go get example.com/sql/v2)"},
	})
}

func TestStandardPackagesAreListed(t *testing.T) {
	if !strings.HasPrefix(runtime.Version(), "go1.26") {
		t.Skip("the list is that of Go 1.26")
	}
	listed, err := os.ReadFile("standard_packages.txt")
	if err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("go", "list", "std").Output()
	if err != nil {
		t.Fatal(err)
	}
	// The list also has the packages of other platforms.
	paths := strings.Fields(string(listed))
	for path := range strings.FieldsSeq(string(output)) {
		isPublic := !strings.Contains(path, "internal") && !strings.HasPrefix(path, "vendor/")
		if isPublic != slices.Contains(paths, path) {
			t.Errorf("standard_packages.txt is wrong about %s", path)
		}
	}
}
