package contract

import (
	"os"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

// The suite's pools share one task and one result, so what depends on those types has pools of its own.
func TestPoolsWithTypesOfTheirOwn(t *testing.T) {
	mod, err := testmod.New(t.TempDir())
	check(t, err)
	check(t, mod.CopyFS("typed", os.DirFS("testdata/typed")))
	check(t, mod.Generate("typed"))
	check(t, mod.Test("./typed"))
}
