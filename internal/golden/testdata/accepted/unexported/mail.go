// Package unexported has a private pool with no result, in a package that takes names which generated code might want.
package unexported

import (
	stdcontext "context"

	"example.com/downstream/script"
)

type letter struct{ task script.Task }

func send(l *letter) error {
	_, err := l.task.Run(stdcontext.Background())
	return err
}

type sendMailTask struct{}

var context, errors, pools, sync string

func min(a, b string) string { return a + b }
func max(a, b string) string { return b + a }
