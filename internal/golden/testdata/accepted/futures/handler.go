// Package futures exercises Submit and Call on a pool that is given its handler.
package futures

import (
	"context"

	"example.com/downstream/script"
)

func run(ctx context.Context, task script.Task) (string, error) { return task.Run(ctx) }
