package poolgen

import (
	"embed"

	"github.com/poolgen/poolgen/internal/embedded"
)

//go:embed LICENSE runtime
var files embed.FS

func init() { embedded.Files = files }
