//go:build !withpools

package crontest

import (
	"testing"

	"github.com/poolgen/poolgen/internal/withpools"
)

func TestMain(*testing.M) { withpools.Test(".") }
