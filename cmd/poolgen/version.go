package main

import (
	"errors"
	"fmt"
	"runtime/debug"
)

func version(args []string) error {
	if _, err := operands(args, 0, "version"); err != nil {
		return err
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return errors.New("this binary holds no build information")
	}
	fmt.Println("poolgen", info.Main.Version)
	return nil
}
