// Package growwhenfull is an elastic pool that passes core only once its queue is full.
package growwhenfull

import (
	"context"

	"example.com/downstream/script"
)

func run(ctx context.Context, task script.Task) (string, error) { return task.Run(ctx) }
