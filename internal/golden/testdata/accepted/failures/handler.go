// Package failures has tasks that return errors, panic and call runtime.Goexit.
package failures

import (
	"context"

	"example.com/downstream/script"
)

func run(ctx context.Context, task script.Task) (string, error) { return task.Run(ctx) }
