// Package batchweight stores tasks in batches. A task weighs as much as its name is long.
package batchweight

import (
	"context"
	"fmt"

	"example.com/downstream/script"
	"github.com/poolgen/poolgen/runtime/pools"
)

func size(task script.Task) uint8 { return uint8(len(task.Name)) }

type store struct{ script *script.Script }

func (s *store) insert(ctx context.Context, tasks []script.Task) ([]string, error) {
	s.script.Note(fmt.Sprintf("a batch of %d", len(tasks)))
	results, errs := make([]string, len(tasks)), make(pools.BatchErrors, len(tasks))
	for i, task := range tasks {
		results[i], errs[i] = task.Run(ctx)
	}
	return results, errs
}
