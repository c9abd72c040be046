// Package crawler is polite to each host, which is the initial of a task's name.
package crawler

import (
	"context"
	"fmt"
	"time"

	"example.com/downstream/script"
)

func host(task script.Task) byte { return task.Name[0] }

type crawler struct{ script *script.Script }

func (*crawler) fetch(ctx context.Context, task script.Task) (string, error) { return task.Run(ctx) }

func (c *crawler) retrying(task script.Task, err error, delay time.Duration) {
	c.script.Note(fmt.Sprintf("%s runs again in %v, after %s", task.Name, delay, script.Err(err)))
}
