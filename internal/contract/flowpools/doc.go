// Package flowpools has the pools of the flow tests, each with the limits that some test needs.
// They are generated when package contract runs.
package flowpools
