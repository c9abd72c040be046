package spec

import (
	"regexp"
	"sort"
	"strings"
)

var (
	// lineEnd matches what ends a line. In UTF-16 a NUL stands between CR and LF.
	lineEnd = regexp.MustCompile(`\r\x00?\n|[\r\n]`)

	// errorPrefix is what yaml.v3 puts before the problem that it names.
	errorPrefix = regexp.MustCompile(`^yaml: (line [0-9]+: )?`)

	// sourceCleaner makes each lineEnd an LF, and drops what takes up no column: a byte order mark, and the NULs of UTF-16.
	sourceCleaner = strings.NewReplacer("\r\x00\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "", "\xff\xfe", "", "\xfe\xff", "", "\x00", "")
)

// sourceLines splits data into lines. They serve only to find punctuation; every value comes from yaml.v3.
func sourceLines(data []byte) []string {
	return strings.Split(sourceCleaner.Replace(string(data)), "\n")
}

// sourceLine returns the line with this number. yaml.v3 knows more line ends, and so may count past the last.
func (r *reader) sourceLine(number int) string {
	if number > len(r.lines) {
		return ""
	}
	return r.lines[number-1]
}

// sourceFrom returns the source from pos to the end of its line.
func (r *reader) sourceFrom(pos Pos) string {
	line := []rune(r.sourceLine(pos.Line))
	return string(line[min(pos.Col-1, len(line)):])
}

// syntaxError reports why yaml.v3 gave up on data.
func (r *reader) syntaxError(err error, data []byte) {
	problem := errorPrefix.ReplaceAllString(err.Error(), "")
	rejected := rejectedLine(err, data)
	above := r.contentAbove(rejected)
	for _, h := range hints {
		if !strings.Contains(problem, h.problem) {
			continue
		}
		if h.readAsText {
			r.diags = r.apply(h, above, problem)
		}
		if len(r.diags) == 0 {
			r.diags = r.apply(h, rejected, problem)
		}
		if len(r.diags) > 0 {
			return
		}
	}
}

// rejectedLine returns the number of the first line with which the start of data gives err.
// The line in err itself is often that of the enclosing map, and some errors have none.
func rejectedLine(err error, data []byte) int {
	ends := lineEnd.FindAllIndex(data, -1)
	return 1 + sort.Search(len(ends), func(i int) bool {
		end := ends[i][1]
		if end%2 == 1 && end < len(data) && data[end] == 0 {
			end++ // a character of UTF-16 must stay whole
		}
		_, startErr := decodeDocuments(data[:end])
		return startErr != nil && startErr.Error() == err.Error()
	})
}

// contentAbove returns the number of the nearest line above this one that is not blank or a
// comment, or else 1.
func (r *reader) contentAbove(line int) int {
	for above := line - 1; above > 1; above-- {
		text := strings.TrimLeft(r.sourceLine(above), " \t")
		if text != "" && text[0] != '#' {
			return above
		}
	}
	return 1
}

// blamePasting replaces the errors of a spec that parsed, if a mark of pasting is on the line of
// one. Such a mark changes the keys and their nesting, so the errors that follow from it mislead.
func (r *reader) blamePasting() {
	checked := 0
	for _, d := range r.diags {
		if d.Warning || d.Pos.Line == checked {
			continue
		}
		checked = d.Pos.Line
		for _, h := range hints {
			if h.problem != anyProblem || !h.readAsText {
				continue
			}
			if found := r.apply(h, d.Pos.Line, ""); len(found) > 0 {
				r.diags = found
				return
			}
		}
	}
}
