//go:build !withpools

package opscontract

import (
	"testing"

	"github.com/poolgen/poolgen/internal/withpools"
)

func TestMain(*testing.M) { withpools.Test("testpool") }
