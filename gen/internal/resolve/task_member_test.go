package resolve_test

import "testing"

func TestByWithoutTheTasksType(t *testing.T) {
	enter(t, `
-- go.mod --
module m
go 1.26
-- a.go --
package m
type Job struct {
	Host, Path, Zone, Port, Fixture string
	Region Region
	len int
}
func (*Job) Size() int
type Region string
func Path(Job) int
var Zone = func(Job) int { return 0 }
type Box[T any] struct{ Host T }
-- a_plan9.go --
package m
func Port(Job) int
-- a_test.go --
package m
func Fixture()
`)
	const passed = " handler=passed+ctx+err "
	keyed := func(name, task, by string) string {
		return "pools:\n " + name + ":\n  task: '" + task + "'\n  queue: {kind: keyed, by: " + by + "}"
	}
	checkSpecs(t, "", []specCase{
		{".", keyed("A", "Job", "Host"), "m: task=Job key=string" + passed + "by=field.Host"},
		{".", keyed("B", "*Job", "Size"), "m: task=*Job key=int" + passed + "by=task.Size"},
		{".", keyed("C", "*url.URL", "Hostname"), "m: task=*<net/url url>.URL key=string" + passed + "by=task.Hostname"},
		{".", keyed("D", "Box[int]", "Host"), "m: task=Box[int] key=int" + passed + "by=field.Host"},
		{".", keyed("E", "struct{ ID int }", "ID"), "m: task=struct{ ID int } key=int" + passed + "by=field.ID"},
		{".", "pools: {F: {task: Job, coalesce: {by: Host}, weight: {by: Size}}}", "m: task=Job mergekey=string" + passed + "weigh=task.Size mergeby=field.Host"},
		{
			".", "pools: {G: {task: Job, queue: &q {kind: keyed, by: Host}}, H: {task: 'Box[int]', queue: *q}}",
			"m: task=Job key=string" + passed + "by=field.Host\nm: task=Box[int] key=int" + passed + "by=field.Host",
		},

		// A function of the package wins, and nothing else of that name does.
		{".", keyed("I", "Job", "Path"), "m: task=Job key=int" + passed + "by=Path"},
		{".", keyed("J", "Job", "Zone"), "m: task=Job key=int" + passed + "by=Zone"},
		{".", keyed("K", "Job", "Port"), "4:28: undefined: Port; it is declared in a_plan9.go, which build constraints exclude: add `build: \"plan9\"`, or see -tags"},
		{".", keyed("L", "Job", "Region"), "m: task=Job key=Region" + passed + "by=field.Region"},
		{".", keyed("M", "Job", "len"), "m: task=Job key=int" + passed + "by=field.len"},
		{".", keyed("N", "Job", "Fixture"), "m: task=Job key=string" + passed + "by=field.Fixture"},

		{".", keyed("O", "Job", "host"), "4:28: undefined: host"},
		{".", keyed("P", "Jbo", "Host"), "3:9: undefined: Jbo"},
	})
}
