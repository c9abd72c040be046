package manual

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^)#:]*)(#[^)]*)?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func TestLinks(t *testing.T) {
	pages := readPages(t)
	anchors := make(map[string]bool)
	for _, p := range pages {
		for _, match := range heading.FindAllStringSubmatch(p.prose(), -1) {
			words := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
			anchors[p.name+"#"+strings.ReplaceAll(words, " ", "-")] = true
		}
	}

	inReadme := map[string]bool{"README.md": true}
	for _, p := range pages {
		for _, match := range link.FindAllStringSubmatch(p.prose(), -1) {
			target, anchor := p.name, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(p.name), match[1])
			}
			if _, err := fs.Stat(checkout, target); err != nil || anchor != "" && !anchors[target+anchor] {
				t.Errorf("%s links to %s%s, which is not there", p.name, target, anchor)
			}
			inReadme[target] = inReadme[target] || p.name == "README.md"
		}
	}
	for _, p := range pages {
		if !inReadme[p.name] {
			t.Errorf("the README does not link to %s", p.name)
		}
	}
}
