// Package scheduledcoalesce is a controller's work queue, in which a task is its own key.
package scheduledcoalesce

import (
	"context"
	"fmt"

	"example.com/downstream/script"
	"github.com/poolgen/poolgen/runtime/pools"
)

// controller has one object, whose runs its scenario ends.
type controller struct {
	script *script.Script
	object script.Task
}

func (c *controller) reconcile(ctx context.Context, name string) error {
	c.script.Note(fmt.Sprintf("attempt %d for %s", pools.Attempt(ctx), name))
	_, err := c.object.Run(ctx)
	return err
}

func (c *controller) dropped(name string, err error) {
	c.script.Note(fmt.Sprintf("%s is dropped: %s", name, script.Err(err)))
}
