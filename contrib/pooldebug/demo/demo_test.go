package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// wantKinds has the diagnosis that each pool in trouble must get. It may get no others than those
// after the first, which are true of it too. A pool that is not listed must never get any.
var wantKinds = map[string][]string{
	"exports":  {"stuck"},
	"uploads":  {"saturated"},
	"indexer":  {"growing", "saturated"},
	"search":   {"shedding", "saturated"},
	"payments": {"failing"},
	"webhooks": {"retrying"},
	"backfill": {"paused"},
	"geocoder": {"breaker"},
	"emails":   {"rate"},
	"crawler":  {"core"},
}

// diagnoses returns the kinds that the page gives each pool, by name.
func diagnoses(t *testing.T, page http.Handler) map[string][]string {
	t.Helper()
	request := httptest.NewRequest(http.MethodGet, pagePath, nil)
	request.Header.Set("Accept", "application/json")
	response := httptest.NewRecorder()
	page.ServeHTTP(response, request)

	var overview struct {
		Pools []struct {
			Name      string
			Diagnoses []struct{ Kind string }
		}
	}
	if err := json.Unmarshal(response.Body.Bytes(), &overview); err != nil {
		t.Fatalf("%v in %q", err, response.Body)
	}
	kinds := make(map[string][]string)
	for _, p := range overview.Pools {
		kinds[p.Name] = nil
		for _, diagnosis := range p.Diagnoses {
			kinds[p.Name] = append(kinds[p.Name], diagnosis.Kind)
		}
	}
	return kinds
}

func mustStart(t *testing.T, extra uint) *demo {
	t.Helper()
	d, err := startDemo(extra)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.stop)
	return d
}

func TestEachPoolGetsItsDiagnosis(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := mustStart(t, 0)
		for age := time.Second; age <= 20*time.Minute && !t.Failed(); age += time.Second {
			time.Sleep(time.Second)
			synctest.Wait()
			got := diagnoses(t, d.page)
			for name, kinds := range got {
				if wantKinds[name] == nil && kinds != nil {
					t.Errorf("after %v the healthy pool %s has %v", age, name, kinds)
				}
			}
			if age == 40*time.Second || age == 20*time.Minute {
				checkPoolsInTrouble(t, age, got)
			}
		}
	})
}

func checkPoolsInTrouble(t *testing.T, age time.Duration, got map[string][]string) {
	t.Helper()
	for name, want := range wantKinds {
		if !slices.Contains(got[name], want[0]) {
			t.Errorf("after %v %s has %v, want %s", age, name, got[name], want[0])
		}
		for _, kind := range got[name] {
			if !slices.Contains(want, kind) {
				t.Errorf("after %v %s has %s, which is not true of it", age, name, kind)
			}
		}
	}
}

func TestPageListsEveryPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const extra = 3
		got := diagnoses(t, mustStart(t, extra).page)
		if want := len(scenarios) + extra; len(got) != want {
			t.Errorf("the page has %d pools, want %d", len(got), want)
		}
		for _, name := range []string{"thumbnails", "reports", "reminders", "<script>", "idle-003"} {
			if _, listed := got[name]; !listed {
				t.Errorf("the page lacks %s", name)
			}
		}
	})
}
