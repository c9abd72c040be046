package testmod

import (
	"strings"
	"testing"
)

func TestMissingRaceDetectorIsAnnounced(t *testing.T) {
	t.Setenv("GOARCH", "386")
	t.Setenv(requireRaceVar, "")
	var notices strings.Builder
	race, err := probeRace(&notices)
	if race || err != nil || !strings.Contains(notices.String(), "WITHOUT the race detector") {
		t.Errorf("got %v, %v and the notice %q; want false, nil and a notice", race, err, &notices)
	}
}

func TestMissingRaceDetectorIsAnErrorWhenRequired(t *testing.T) {
	t.Setenv("GOARCH", "386")
	t.Setenv(requireRaceVar, "1")
	_, err := probeRace(t.Output())
	if err == nil || !strings.Contains(err.Error(), requireRaceVar) {
		t.Errorf("got %v, want an error that names %s", err, requireRaceVar)
	}
}
