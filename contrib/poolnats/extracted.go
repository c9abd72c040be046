package poolnats

import "context"

// extractedContext adds the values that Config.Extract has found to the context of a task. The
// user's context cannot govern the task itself, since it need not end when a stop abandons the task.
type extractedContext struct {
	context.Context
	extracted context.Context
}

func (c *extractedContext) Value(key any) any {
	if value := c.extracted.Value(key); value != nil {
		return value
	}
	return c.Context.Value(key)
}
