package example

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestPipelineStopsAtItsFirstError(t *testing.T) {
	const files = 1000
	errBroken := errors.New("broken")
	for _, failing := range []string{"nothing", "read", "store"} {
		synctest.Test(t, func(t *testing.T) {
			var stored atomic.Int32
			read, _ := NewReadPool(func(_ context.Context, path string) ([]byte, error) {
				if failing == "read" && path == "100" {
					return nil, errBroken
				}
				return []byte(path), nil
			})
			defer read.Close()
			store, _ := NewStorePool(func(_ context.Context, data []byte) error {
				time.Sleep(time.Second)
				if failing == "store" && string(data) == "100" {
					return errBroken
				}
				stored.Add(1)
				return nil
			})
			defer store.Close()

			var paths []string
			for i := range files {
				paths = append(paths, strconv.Itoa(i))
			}
			err := copyFiles(t.Context(), read, store, paths)

			if failing == "nothing" && (err != nil || stored.Load() != files) {
				t.Errorf("stored %d files, with the error %v", stored.Load(), err)
			}
			if failing != "nothing" && (!errors.Is(err, errBroken) || stored.Load() > files/2) {
				t.Errorf("after a failed %s, stored %d files, with the error %v", failing, stored.Load(), err)
			}
			if busy := read.Stats().Active + store.Stats().Active; busy != 0 {
				t.Errorf("%d tasks still run after a failure of %s", busy, failing)
			}
		})
	}
}
