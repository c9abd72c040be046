// Package groweager is an elastic pool that reaches max before it queues.
package groweager

import (
	"context"

	"example.com/downstream/script"
)

func run(ctx context.Context, task script.Task) (string, error) { return task.Run(ctx) }
