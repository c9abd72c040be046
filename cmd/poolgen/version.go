package main

import (
	"errors"
	"fmt"
	"runtime/debug"
)

func version(args []string) error {
	if len(args) > 0 {
		return errors.New("version takes no arguments")
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return errors.New("this binary holds no build information")
	}
	fmt.Println("poolgen", info.Main.Version)
	return nil
}
