package pools_test

import (
	"os/exec"
	"strings"
	"testing"
)

// Users cannot import an internal package, so its names would tell them nothing.
func TestDocumentationNamesNoInternalType(t *testing.T) {
	shown, err := exec.Command("go", "doc", "-all", ".").Output()
	if err != nil || !strings.Contains(string(shown), "type Group[") {
		t.Fatalf("go doc printed %d bytes, with the error %v", len(shown), err)
	}
	for _, line := range strings.Split(string(shown), "\n") {
		if strings.Contains(line, "hidden.") {
			t.Errorf("go doc shows: %s", line)
		}
	}
}
