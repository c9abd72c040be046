package manual

import (
	"io/fs"
	"os"
	"regexp"
	"testing"
)

var checkout = os.DirFS("../..")

// page is a Markdown file, named from the checkout's root.
type page struct{ name, text string }

func readPages(t *testing.T) (pages []page) {
	t.Helper()
	names, err := fs.Glob(checkout, "docs/*.md")
	check(t, err)
	for _, name := range append(names, "README.md", "CHANGELOG.md", "CONTRIBUTING.md") {
		text, err := fs.ReadFile(checkout, name)
		check(t, err)
		pages = append(pages, page{name, string(text)})
	}
	return pages
}

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func (p page) prose() string { return fencedBlock.ReplaceAllString(p.text, "") }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
