// Package lifecycle takes a pool through each way of shutting down.
package lifecycle

import (
	"context"

	"example.com/downstream/script"
)

func run(ctx context.Context, task script.Task) (string, error) { return task.Run(ctx) }
