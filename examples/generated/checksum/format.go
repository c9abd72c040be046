package main

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

var escaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)

// formatLine follows GNU sha256sum, which starts a line with a backslash if the name in it is escaped.
func formatLine(sum [sha256.Size]byte, path string) string {
	if escaped := escaper.Replace(path); escaped != path {
		return fmt.Sprintf("\\%x  %s\n", sum, escaped)
	}
	return fmt.Sprintf("%x  %s\n", sum, path)
}
