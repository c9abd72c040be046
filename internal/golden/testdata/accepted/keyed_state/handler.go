// Package keyedstate keeps tasks with the same initial in order, on workers that each own a connection.
package keyedstate

import (
	"context"
	"errors"
	"sync/atomic"

	"example.com/downstream/script"
)

func initial(task script.Task) byte { return task.Name[0] }

type dialer struct {
	script *script.Script
	down   atomic.Bool
}

func (d *dialer) dial() (*conn, error) {
	if d.down.Load() {
		d.script.Note("dial fails")
		return nil, errors.New("no route")
	}
	d.script.Note("dial")
	return &conn{d.script}, nil
}

type conn struct{ script *script.Script }

func (c *conn) run(ctx context.Context, task script.Task) (string, error) { return task.Run(ctx) }

func (c *conn) hangUp() { c.script.Note("hang up") }
