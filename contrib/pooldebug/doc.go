// Package pooldebug serves a live page that shows what generated pools are doing, and says what is wrong with them.
//
//	page := pooldebug.New(fetch, store)
//	defer page.Close()
//	mux.Handle("/debug/pools/", page)
//
// The page only reads, and registers nothing by itself. It has no access control, so put it behind
// yours. It ignores the path, and so works under any prefix:
//
//	no query      every pool, those in trouble first
//	?filter=text  the pools whose names contain the text, in any case
//	?pool=id      one pool; the id is its name, with a suffix such as -2 if that was taken
//
// The Accept header chooses HTML or JSON. Any other client, such as curl, gets plain text.
//
// Each pool costs one goroutine, one call of Stats a second and a fixed amount of memory for the
// last 15 minutes, whether or not anybody looks. A diagnosis is inferred from those snapshots alone.
//
// A pool with timings gets charts of waiting and running, and one with inspect lists its tasks.
// A task is shown only if it is a [log/slog.LogValuer], since any other may hold secrets. Its LogValue
// is called for a request, and may overlap its run, so it must read only what the handler does not change.
package pooldebug
