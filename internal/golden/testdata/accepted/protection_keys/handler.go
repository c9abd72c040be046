// Package protectionkeys combines the keys by which a pool protects itself with those for each key.
package protectionkeys

import (
	"context"

	"github.com/poolgen/poolgen/runtime/pools"
)

type Part struct {
	Bucket string
	Digest [32]byte
	Body   []byte
}

func (p Part) Size() int { return len(p.Body) }

func upload(ctx context.Context, _ Part) error { return ctx.Err() }

func dropped(Part, error) {}

func Favour(pool *UploadPool, bucket string) error {
	return pool.ConfigureKey(bucket, pools.WithKeyConcurrency(16))
}
