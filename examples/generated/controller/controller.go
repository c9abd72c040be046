package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// everyFile is the key of the resync, and no name that is mirrored.
const everyFile = "."

const maxName = 255

type controller struct {
	pool        *syncPool
	mirror      *mirror
	out, report *log.Logger
}

// watch queues the file that each line names. Execute never waits here, and the queue cannot
// outgrow the number of names, since events for one file merge.
func (c *controller) watch(ctx context.Context, events io.Reader) error {
	lines := bufio.NewReader(events)
	for {
		line, more, err := lines.ReadLine()
		name := string(line)
		for more && err == nil {
			_, more, err = lines.ReadLine() // the start is enough to tell that this is no name
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(name) > maxName || !isMirrored(name):
			c.report.Printf("ignoring %.40q", name)
		default:
			if err := c.pool.Execute(ctx, name); err != nil {
				return err
			}
		}
	}
}

// reconcile is told only which file to look at, and not what happened to it. That is why events
// can merge, and a run can be repeated.
func (c *controller) reconcile(ctx context.Context, name string) error {
	if name == everyFile {
		return c.resync(ctx)
	}
	change, err := c.mirror.update(ctx, name)
	if err == nil && change != unchanged {
		c.out.Printf("%s %q", change, name)
	}
	return err
}

// resync queues every file. One that backs off absorbs this too, and keeps its delay.
func (c *controller) resync(ctx context.Context) error {
	names, err := c.mirror.names()
	if err == nil {
		_, err = c.pool.ExecuteBatch(ctx, names)
	}
	return err
}

func (c *controller) retrying(name string, err error, delay time.Duration) {
	c.report.Printf("%q: %v; trying again in %v", name, err, delay.Round(time.Millisecond))
}

func (c *controller) failed(name string, err error) {
	if !errors.Is(err, context.Canceled) && !errors.Is(err, pools.ErrShutdown) {
		c.report.Printf("%q: %v", name, err)
	}
}
