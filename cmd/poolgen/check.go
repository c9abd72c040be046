package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/gen"
	"github.com/poolgen/poolgen/internal/gomod"
)

func check(args []string) error {
	r, err := parseRequest(args)
	if err != nil {
		return err
	}
	// A tree whose last spec has gone still has drift to report.
	var strays []gen.Change
	if strays, r.paths, err = gen.Strays(r.paths); err != nil {
		return err
	}
	changes, err := r.plan()
	if err != nil {
		return err
	}
	// Another spec may have taken a stray's pool over.
	strays = slices.DeleteFunc(strays, func(stray gen.Change) bool { return slices.ContainsFunc(changes, stray.SameFile) })
	drift := slices.Concat(changes, strays)
	if len(drift) == 0 {
		return nil
	}

	for _, change := range drift {
		fmt.Printf("%s", change.Diff())
	}
	fmt.Println()
	if r.verbose {
		list(drift, "missing", "stale", "orphaned")
	}
	fmt.Println("Generated files are out of date. To mend them, run:")
	if len(changes) > 0 {
		setup, _ := gomod.Current() // at worst, the advice lacks "go tool"
		command := setup.Command() + " generate"
		if r.tags != "" {
			command += " -tags " + shellWords(r.tags)
		}
		fmt.Printf("\t%s %s\n", command, shellWords(r.paths...))
	}
	for _, stray := range strays {
		fmt.Printf("\trm %s # its spec is gone\n", shellWords(stray.Path))
	}
	return errDrift
}

var plainWord = regexp.MustCompile(`^[\w./,:@+-]+$`)

// shellWords quotes what a shell would otherwise split or expand.
func shellWords(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
