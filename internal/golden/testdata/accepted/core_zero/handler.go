// Package corezero is a pool that keeps no worker, in a form that earns a warning.
package corezero

import (
	"context"

	"example.com/downstream/script"
)

func run(ctx context.Context, task script.Task) (string, error) { return task.Run(ctx) }
