// Package manual puts measured figures into the pages under docs.
package manual

import (
	"fmt"
	"os"
	"strings"
)

// Replace puts content between the lines <!-- name --> and <!-- /name --> of the page at path.
func Replace(path, name, content string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	opening, closing := "<!-- "+name+" -->\n", "<!-- /"+name+" -->"
	before, rest, _ := strings.Cut(string(page), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		return fmt.Errorf("%s lacks the markers %s and %s", path, strings.TrimSpace(opening), closing)
	}
	return os.WriteFile(path, []byte(before+opening+content+closing+after), 0o666)
}
