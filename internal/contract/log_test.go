//go:build withpools

package contract

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/opspools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestAFailureNamesATaskThatIsALogValuer(t *testing.T) {
	eachOpsPool(t, unbatchedPools+" Batch", func(r *opsRig) {
		must(r.T, r.Execute(background, failingJob("a")))
		must(r.T, r.Execute(background, opsJob{Name: "b", Do: func(context.Context) error { panic("oops") }}))
		r.until(day)
		r.wantReports(1, `msg="task failed" pool=`+r.opsPool.(interface{ Name() string }).Name()+" task=a error=flaky")
		r.wantReports(1, "task=b error=")
	})
}

func TestARetryNamesItToo(t *testing.T) {
	eachOpsPool(t, "Flow Batch", func(r *opsRig) {
		must(r.T, r.Execute(background, failingJob("a")))
		r.until(day)
		r.wantReports(2, "task=a error=flaky attempt=")
	})
}

func TestAFailureNamesNoOtherTask(t *testing.T) {
	var log strings.Builder
	p, err := opspools.NewSecretPool(func(context.Context, string) error { return errFlaky }, pools.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	if err != nil || p.Execute(background, "password") != nil || !errors.Is(p.Close(), errFlaky) {
		t.Fatal("the task did not run:", err)
	}
	if line := log.String(); !strings.Contains(line, "flaky") || strings.Contains(line, "password") || strings.Contains(line, "task=") {
		t.Errorf("logged %q", line)
	}
}
