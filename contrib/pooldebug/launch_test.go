//go:build !withpools

package pooldebug_test

import (
	"testing"

	"github.com/poolgen/poolgen/internal/withpools"
)

func TestMain(*testing.M) { withpools.Test("internal/testpool") }
