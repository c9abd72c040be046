// Package abort is a fixed pool that refuses work when it is full.
package abort

import (
	"context"

	"example.com/downstream/script"
)

func run(ctx context.Context, task script.Task) (string, error) { return task.Run(ctx) }
