package spec

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	yamlError     = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line ([0-9]+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced$`)
)

// yamlAdvice gives the usual fix for each of yaml.v3's common complaints, which
// it knows by a part of their text.
var yamlAdvice = []struct{ problem, fix string }{
	{"mapping values are not allowed", `check the indentation here and on the line before, and quote a value that holds ": "`},
	{"could not find expected ':'", "write each key as key: value, with a space after the colon"},
	{"did not find expected key", "from this line on, line up the keys of each map and quote values that hold brackets or quotes"},
	{"did not find expected ',' or", "close each { and [ from this line on, and put commas between their entries"},
	{"unexpected end of stream", "close the quote"},
	{"unknown escape character", "double the backslash, or use single quotes"},
	{"cannot start any token", "quote a value that starts with @, ` or %"},
	{"tab character", "indent with spaces"},
	{"UTF-", "save the file as UTF-8"},
	{"Unicode", "save the file as UTF-8"},
	{"control characters", "remove them, and save the file as UTF-8"},
}

// syntaxError reports why yaml.v3 gave up. Its message has no column and often
// an earlier line or none, so the mistakes that Go programmers make are looked
// for in the source first.
func (r *reader) syntaxError(err error, data []byte) {
	parts := yamlError.FindStringSubmatch(err.Error())
	problem := parts[2]
	line, _ := strconv.Atoi(parts[1]) // 0 if there is none
	pos := r.at(max(line, 1), 1)
	mayBeTab := strings.Contains(problem, "tab character") || strings.Contains(problem, "cannot start any token")
	if r.findBadCharacter(data) || r.findSlips(pos.Line, mayBeTab) {
		return
	}
	if anchor := unknownAnchor.FindStringSubmatch(problem); anchor != nil {
		r.noSuchAnchor(pos, "*"+anchor[1])
		return
	}
	fix := "check the indentation, brackets and quotes from this line on"
	for _, advice := range yamlAdvice {
		if strings.Contains(problem, advice.problem) {
			fix = advice.fix
			break
		}
	}
	r.diags.Errorf(pos, "invalid YAML: %s; %s", clip(problem), fix)
}

func (r *reader) noSuchAnchor(pos Pos, alias string) {
	r.diags.Errorf(pos, "the alias %s has no anchor; define &%s above it, or put the value in quotes if it is text", clip(alias), clip(alias[1:]))
}

// sourceLines splits data into lines, less what takes up no column: a BOM, and
// the NULs between the ASCII characters of UTF-16. It serves only to find
// punctuation; every value comes from yaml.v3.
func sourceLines(data []byte) []string {
	return strings.Split(sourceCleaner.Replace(string(data)), "\n")
}

var sourceCleaner = strings.NewReplacer("\ufeff", "", "\xff", "", "\xfe", "", "\x00", "", "\r", "")

// sourceFrom returns the source from pos to the end of its line.
func (r *reader) sourceFrom(pos Pos) string {
	if pos.Line > len(r.lines) {
		return ""
	}
	line := []rune(r.lines[pos.Line-1])
	return string(line[min(pos.Col-1, len(line)):])
}
