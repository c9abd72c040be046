package main

import "fmt"

const usage = `poolgen generates typed worker pools from a YAML spec.

Usage:

  poolgen [generate] [-tags LIST] [-v] [PATH...]
        Write each pool's file beside its spec, and remove the files of pools
        that the spec no longer has. If any spec has an error, nothing changes.
  poolgen version
        Print the version.
  poolgen help
        Print this text.

PATH is a spec file, a folder that holds poolgen.yaml or poolgen.yml, or
DIR/... for every such folder below DIR. The default is the current folder.

Flags:

  -tags LIST  comma-separated build tags for loading packages
  -v          list the files written and removed

Examples:

  //go:generate go tool poolgen
  poolgen generate -v ./...
  poolgen -tags integration jobs/poolgen.yaml

A spec, poolgen.yaml:

  pools:
    Resize:
      task: Job
      result: "*image.RGBA"
      handler: resize

The exit status is 0 on success and 2 on any error.
`

func help([]string) error {
	_, err := fmt.Print(usage)
	return err
}
