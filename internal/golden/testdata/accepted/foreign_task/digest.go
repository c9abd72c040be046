// Package foreigntask has a task from another package, an array as result, and every default.
package foreigntask

import (
	"crypto/sha256"

	"example.com/downstream/accepted/foreign_task/blob"
)

func digest(b blob.Blob) [32]byte { return sha256.Sum256(b.Data) }
