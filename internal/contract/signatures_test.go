package contract

import (
	"os"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

// The suite's handlers all have a result.
func TestBothWithEverySignature(t *testing.T) {
	mod, err := testmod.New(t.TempDir())
	check(t, err)
	check(t, mod.CopyFS("signatures", os.DirFS("testdata/signatures")))
	check(t, mod.Generate("signatures"))
	check(t, mod.Test("./signatures"))
}
