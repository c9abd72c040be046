//go:build !withpools

package adaptive

import (
	"testing"

	"github.com/poolgen/poolgen/internal/withpools"
)

func TestMain(*testing.M) { withpools.Test(".") }
