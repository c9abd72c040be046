// Package priorityhooks ranks tasks by the digit that ends their names, and notes every hook.
package priorityhooks

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/downstream/script"
)

func rank(task script.Task) byte { return task.Name[len(task.Name)-1] }

type observer struct{ script *script.Script }

func (o *observer) before(task script.Task) { o.script.Note("hook before " + task.Name) }

func (o *observer) after(_ context.Context, task script.Task, result string, err error) {
	o.script.Note(fmt.Sprintf("hook after %s: %s", task.Name, script.Outcome(result, err)))
}

func (o *observer) failed(task script.Task, err error) {
	o.script.Note(fmt.Sprintf("hook error %s: %s", task.Name, script.Err(err)))
}

func (o *observer) dropped(task script.Task, err error) {
	o.script.Note(fmt.Sprintf("hook drop %s: %s", task.Name, script.Err(err)))
}

func (o *observer) reject(_ context.Context, task script.Task) error {
	o.script.Note("hook reject " + task.Name)
	if strings.HasPrefix(task.Name, "spilt") {
		return nil
	}
	return errors.New("nowhere to spill")
}

func (o *observer) terminated() { o.script.Note("hook terminated") }
