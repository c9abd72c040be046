package poolnats

import (
	"strings"
	"testing"
)

func TestVersionsThatLoseTasksAreRefused(t *testing.T) {
	for _, version := range []string{"2.14.6", "2.14.6+vendor.1", "2.14.7-RC.1", "2.14.10", "2.15.0", "2.15.1-RC.2", "2.16.0-dev", "2.100.0", "3.0.0"} {
		if err := checkVersion(version); err != nil {
			t.Errorf("%s is refused: %v", version, err)
		}
	}
	for _, version := range []string{"1.30.0", "2.9.25", "2.10.27", "2.12.15", "2.14.5", "2.14.6-RC.1", "2.15.0-preview.1", "unknown"} {
		err := checkVersion(version)
		if err == nil || !strings.Contains(err.Error(), "is "+version+",") || !strings.Contains(err.Error(), "2.14.6") {
			t.Errorf("%s gives %v", version, err)
		}
	}
}
