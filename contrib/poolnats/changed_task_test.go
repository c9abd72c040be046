//go:build withpools

package poolnats_test

import "testing"

func TestPublishStoresNoTaskThatWouldChange(t *testing.T) {
	r := newRig(t, config{})
	wantError(t, r.queue.Publish(t.Context(), job{Key: "\xff"}), "task.Key would not arrive as it left")
	if n := r.stored(tasksStream); n != 0 {
		t.Errorf("%d tasks are stored", n)
	}
}

func TestUnknownFieldMakesADeadLetter(t *testing.T) {
	const body = `{"ID":1,"Tenant":"a"}`
	r := newRig(t, config{})
	r.publishRaw("1", body)
	r.consume(newGate().handle)
	r.awaitDeadLetter(body, `unknown field "Tenant"`)
}
