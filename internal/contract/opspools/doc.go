// Package opspools has a pool of each kind with what helps to operate one: inspection, hooks that
// pass on a context, and tasks that name themselves in the log. They are generated when package
// contract runs.
package opspools
