//go:build !withpools

package main

import (
	"testing"

	"github.com/poolgen/poolgen/internal/withpools"
)

func TestMain(*testing.M) { withpools.Test(".") }
