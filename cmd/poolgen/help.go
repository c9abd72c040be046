package main

import "fmt"

const usage = `poolgen generates typed worker pools from a YAML spec.

Usage:

  poolgen [generate] [-tags LIST] [-v] [PATH...]
        Write each pool's file beside its spec, and remove the files of pools
        that the spec no longer has. If any spec has an error, nothing changes.
  poolgen check [-tags LIST] [-v] [PATH...]
        Write nothing. Print a diff for each stale, missing or orphaned file, and
        the command that mends it. With DIR/..., find output whose spec is gone too.
  poolgen init [NAME]
        Write a commented spec and a starter handler for a pool of that name
        (Work by default) into the current folder. Overwrites nothing.
  poolgen schema
        Print the JSON Schema of a spec, for editors.
  poolgen version
        Print the version. So does --version.
  poolgen help
        Print this text.

PATH is a spec file, a folder that holds poolgen.yaml or poolgen.yml, or
DIR/... for every such folder below DIR. The default is the current folder.

Flags:

  -tags LIST  comma-separated build tags for loading packages
  -v          list the files that change

Examples:

  //go:generate go tool poolgen
  poolgen generate -v ./...
  poolgen -tags integration jobs/poolgen.yaml
  poolgen check ./...
  poolgen init Resize
  poolgen schema > poolgen.schema.json
  poolgen version

The exit status is 0 on success, 1 if check found a difference, and 2 on any error.
`

func help([]string) error {
	_, err := fmt.Print(usage)
	return err
}
