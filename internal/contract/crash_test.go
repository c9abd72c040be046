//go:build withpools

package contract

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/poolgen/poolgen/internal/contract/variant"
)

func TestUnderCrashAPanicEndsTheProcessAndSettlesNothing(t *testing.T) {
	if *crashing >= 0 {
		pool, err := variant.Subjects[*crashing].New(&variant.Probe{On: func(Event) error { return nil }}, nil)
		task := Task{Body: func(context.Context) (int, error) { return plannedPanic() }}
		if err == nil {
			_, err = pool.Call(background, Task{Body: task.Body, Split: func(s Scope) (int, error) {
				defer func() { _ = recover() }() // which must not save the process
				return s.Fork(task)()
			}})
		}
		fmt.Println("Call returned", err)
		return
	}
	for i, s := range variant.Subjects {
		if !s.Crash {
			continue
		}
		out, err := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", fmt.Sprint("-crash=", i)).CombinedOutput()
		exit, _ := errors.AsType[*exec.ExitError](err)
		if exit == nil || exit.ExitCode() != 2 || !strings.Contains(string(out), "contract.plannedPanic") || strings.Contains(string(out), "Call returned") {
			t.Errorf("%v ended with %v:\n%s", s, err, out)
		}
	}
}

func TestUnderCrashAPanicInCallerRunsReachesTheCallerAndGoexitDoesNoHarm(t *testing.T) {
	for _, s := range variant.Subjects {
		if !s.Crash {
			continue
		}
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, s, fixed(1, 1))
			defer r.end()
			r.fill()
			if s.Policy == variant.CallerRuns {
				caller := r.begin(func() (err error) {
					defer func() { err, _ = recover().(error) }()
					return r.Execute(background, r.task(3))
				})
				r.explode(3)
				caller.returns(errPlanned)
				equal(r.t, "stops of the caller's state", len(r.calls("stop")), 1)
			}
			r.goexit(1)
			r.running(2)
		})
	}
}
