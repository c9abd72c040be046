package main

import (
	"os"

	"github.com/poolgen/poolgen/spec"
)

func schema(args []string) error {
	if _, err := operands(args, 0, "schema"); err != nil {
		return err
	}
	_, err := os.Stdout.Write(spec.Schema())
	return err
}
