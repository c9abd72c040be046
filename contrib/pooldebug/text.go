package pooldebug

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"
)

const textWidth = 100

func (o overview) writeText(out *bytes.Buffer) {
	if len(o.Pools) == 0 {
		fmt.Fprintln(out, "No pools.")
		return
	}
	writeSummaries(out, o.Pools...)
	for _, s := range o.Pools {
		writeDiagnoses(out, s)
	}
	fmt.Fprintln(out, "\nAdd ?pool=NAME for one pool, or ?filter=TEXT for some.")
}

func (d details) writeText(out *bytes.Buffer) {
	writeSummaries(out, d.summary)
	writeDiagnoses(out, d.summary)
	var facts [][]string
	for _, f := range d.Facts {
		facts = append(facts, []string{f.Label, f.Value})
	}
	fmt.Fprintln(out)
	writeTable(out, facts)
	if d.Tasks != nil {
		writeTasks(out, "Running, the longest first", d.Tasks.Running)
		writeTasks(out, "Next", d.Tasks.Next)
	}
}

// writeSummaries names each pool by its id, which tells pools of one name apart and is what ?pool= takes.
func writeSummaries(out *bytes.Buffer, summaries ...summary) {
	rows := [][]string{{"POOL", "STATE", "BUSY", "QUEUED", "COMPLETED/S", "FAILED/S", "TROUBLE"}}
	for _, s := range summaries {
		state := s.State
		if s.Paused {
			state = "Paused"
		}
		rows = append(rows, []string{
			s.ID,
			state,
			formatCount(s.Busy) + "/" + s.Limit.String(),
			formatCount(s.Queued) + "/" + s.Capacity.String(),
			formatRate(s.CompletedPerSecond),
			formatRate(s.FailedPerSecond),
			joinKinds(s.Diagnoses),
		})
	}
	writeTable(out, rows)
}

func joinKinds(diagnoses []diagnosis) string {
	if len(diagnoses) == 0 {
		return "-"
	}
	kinds := make([]string, len(diagnoses))
	for i, d := range diagnoses {
		kinds[i] = string(d.Kind)
	}
	return strings.Join(kinds, ", ")
}

func writeDiagnoses(out *bytes.Buffer, s summary) {
	for _, d := range s.Diagnoses {
		fmt.Fprintf(out, "\n%s: %s\n", s.ID, d.Title)
		writeParagraph(out, d.Detail)
		writeParagraph(out, "Remedy: "+d.Remedy)
	}
}

func writeTasks(out *bytes.Buffer, heading string, tasks []listedTask) {
	if !slices.ContainsFunc(tasks, func(t listedTask) bool { return t.Task != "" || t.Seconds != nil }) {
		return
	}
	fmt.Fprintf(out, "\n%s:\n", heading)
	var rows [][]string
	for _, t := range tasks {
		row := []string{""} // An empty first cell indents the table.
		if t.Seconds != nil {
			row = append(row, formatDuration(time.Duration(*t.Seconds*float64(time.Second))))
		}
		rows = append(rows, append(row, cmp.Or(t.Task, "(no LogValue)")))
	}
	writeTable(out, rows)
}

func writeTable(out *bytes.Buffer, rows [][]string) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // A buffer takes all that is written.
}

// writeParagraph indents text, and breaks it into lines of at most textWidth.
func writeParagraph(out *bytes.Buffer, text string) {
	const indent = " " // The space before the first word completes it.
	line := indent
	for word := range strings.FieldsSeq(text) {
		if utf8.RuneCountInString(line+" "+word) > textWidth {
			fmt.Fprintln(out, line)
			line = indent
		}
		line += " " + word
	}
	fmt.Fprintln(out, line)
}
