// Package manual tests the README and the pages under docs.
//
// Each yaml block is a spec and starts a package. The go blocks after it are that package's
// declarations, without the imports. The package is generated and vetted, and its tests are run.
// YAML that is not a spec goes in a yml block.
//
// A go block that opens with a comment such as "// main.go" is that whole file. The folder
// testdata/docs/PAGE/N has further tests for the page's Nth package.
package manual
