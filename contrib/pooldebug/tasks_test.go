//go:build withpools

package pooldebug_test

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/contrib/pooldebug"
	"github.com/poolgen/poolgen/contrib/pooldebug/internal/testpool"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestListsTheLongestRunningAndTheNextTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, testpool.NewPlainPool, pools.WithWorkers(12, 12))
		page := newPage(t, struct{ *testpool.PlainPool }{pool})
		for i := range 30 {
			check(t, pool.Execute(t.Context(), job{Key: strconv.Itoa(i), Takes: time.Hour}))
			pass(time.Second)
		}
		tasks := getPool(t, page, "Plain").Tasks
		if len(tasks.Running) != 10 || len(tasks.Next) != 10 {
			t.Fatalf("got %+v, want 10 of each", tasks)
		}
		for i := range 10 {
			if run := tasks.Running[i]; run.Task != strconv.Itoa(i) || *run.Seconds != float64(30-i) {
				t.Errorf("run %d is of %q for %v s", i, run.Task, *run.Seconds)
			}
			if next := tasks.Next[i]; next.Task != strconv.Itoa(12+i) {
				t.Errorf("next task %d is %q", i, next.Task)
			}
		}
	})
}

func TestHidesATaskWithoutLogValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, err := testpool.NewSecretPool(func(context.Context, string) error {
			<-t.Context().Done()
			return nil
		})
		check(t, err)
		t.Cleanup(func() { check(t, pool.Close()) })
		check(t, pool.Execute(t.Context(), "hunter2"))
		check(t, pool.Execute(t.Context(), "hunter2"))
		page := newPage(t, pool)
		pass(time.Second)
		if tasks := getPool(t, page, "Secret").Tasks; len(tasks.Running) != 1 || len(tasks.Next) != 1 {
			t.Errorf("got %+v, want one of each", tasks)
		}
		for _, accept := range []string{"*/*", "application/json"} {
			if body := request(page, http.MethodGet, "/?pool=Secret", accept).Body.String(); strings.Contains(body, "hunter2") {
				t.Errorf("the task is in %s", body)
			}
		}
	})
}

type password string

func (password) LogValue() slog.Value { return slog.StringValue("hidden") }

type endless struct{}

func (endless) LogValue() slog.Value { return slog.AnyValue(endless{}) }

func TestTextOfATask(t *testing.T) {
	for want, value := range map[string]func() slog.Value{
		`<b>\x1b[2J\n\xff`:    func() slog.Value { return slog.StringValue("<b>\x1b[2J\n\xff") },
		"(LogValue panicked)": func() slog.Value { panic("hunter2") },
		"…":                   endless{}.LogValue,
		"id=7 user=[password=hidden]": func() slog.Value {
			return slog.GroupValue(slog.Int("id", 7), slog.Group("user", "password", password("hunter2")))
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			pool := newPool(t, testpool.NewPlainPool)
			page := newPage(t, pool)
			check(t, pool.Execute(t.Context(), job{Takes: time.Hour, Value: value}))
			pass(time.Second)
			if got := getPool(t, page, "Plain").Tasks.Running[0].Task; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			if text := getText(page, "/?pool=Plain"); !strings.Contains(text, "  1 s  "+want+"\n") {
				t.Errorf("%q is not in\n%s", want, text)
			}
		})
	}
}

func TestSlowLogValueHoldsUpOnlyItsRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, testpool.NewPlainPool)
		page := newPage(t, pool)
		check(t, pool.Execute(t.Context(), job{Takes: time.Second, Value: func() slog.Value {
			<-t.Context().Done()
			return slog.Value{}
		}}))
		synctest.Wait()
		go getText(page, "/?pool=Plain")
		offer(t.Context(), pool, 10, quickJob)
		pass(20 * time.Second)
		if got := getPool(t, page, "Plain"); len(got.Times) != 20 || got.CompletedPerSecond != 10 {
			t.Errorf("got %d samples and %v tasks a second, want 20 and 10", len(got.Times), got.CompletedPerSecond)
		}
		page.Close()
	})
}

// ownMethods has the names of the methods of inspect, with another meaning.
type ownMethods struct{ pooldebug.Pool }

func (ownMethods) Running() []string    { return []string{"a"} }
func (ownMethods) Waiting(int) []string { return []string{"b"} }

func TestIgnoresOtherMethodsOfTheSameNames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := newPage(t, ownMethods{newPool(t, testpool.NewFlowPool)})
		if tasks := getPool(t, page, "Flow").Tasks; tasks != nil {
			t.Errorf("got %+v", tasks)
		}
	})
}
