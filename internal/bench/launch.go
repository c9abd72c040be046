//go:build !withpools

package main

import "github.com/poolgen/poolgen/internal/withpools"

func main() { withpools.Main(".") }
