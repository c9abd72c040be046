// Package emit writes the file of one pool. Most of it is the engine, which package specialise
// cuts from the templates. Around that, emit builds with jennifer what varies with the spec: the
// header, the imports, the defaults, the pool's comment, the adapters through which the engine
// calls the user's functions, and the checks that stop a stale file from compiling.
//
// It chooses every name in the file (names.go), so that none collides with one of the user's.
// It works only from what package resolve found, and reads and writes no file.
package emit
