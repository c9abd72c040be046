// Package typedpools has pools whose keys, priorities, results, signatures or defaults are what
// is tested. They are generated when package contract runs.
package typedpools
