package main

import (
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// troubleDelay is how long the pools that hang, lose their backend or are paused work first.
const troubleDelay = 3 * time.Second

// A scenario is one pool and its load.
type scenario struct {
	name  string
	start func(d *demo, name string) error
}

var scenarios = []scenario{
	{"thumbnails", healthy},
	{"<script>", healthy}, // shows that a name stays text
	{"reports", idle},
	{"reminders", notDue},
	{"exports", stuck},
	{"uploads", saturated},
	{"indexer", growing},
	{"search", shedding},
	{"payments", failing},
	{"webhooks", retrying},
	{"backfill", paused},
	{"geocoder", breakerOpen},
	{"emails", rateLimited},
	{"crawler", heldAtCore},
}

// healthy keeps about a third of its workers busy.
func healthy(d *demo, name string) error {
	p, err := addPool(d, newPlainPool, name, takes(150*time.Millisecond), pools.WithWorkers(16, 16))
	if err != nil {
		return err
	}
	d.startArrivals(p, 40, numbered("photo-%d.jpg"))
	return nil
}

// idle gets no tasks.
func idle(d *demo, name string) error {
	_, err := addPool(d, newPlainPool, name, takes(time.Second), pools.WithWorkers(4, 4))
	return err
}

// notDue has a queue of daily tasks, the first of which is due in an hour.
func notDue(d *demo, name string) error {
	p, err := addPool(d, newFlowPool, name, takes(100*time.Millisecond))
	if err != nil {
		return err
	}
	next := numbered("reminder %d")
	for first := time.Hour; first < 24*time.Hour; first += 10 * time.Minute {
		if _, err := p.ScheduleAtFixedRate(d.ctx, next(), first, 24*time.Hour); err != nil {
			return err
		}
	}
	return nil
}

// stuck loses all its workers to handlers that hang.
func stuck(d *demo, name string) error {
	p, err := addPool(d, newPlainPool, name, breaksDown(takes(300*time.Millisecond), hang), pools.WithWorkers(4, 4))
	if err != nil {
		return err
	}
	d.startClients(p, 16, 2*time.Second, numbered("account-%d.csv"))
	return nil
}

// saturated has more callers than its workers and its queue can hold, so the rest are blocked.
func saturated(d *demo, name string) error {
	p, err := addPool(d, newPlainPool, name, takes(400*time.Millisecond), pools.WithWorkers(6, 6), pools.WithQueueCapacity(32))
	if err != nil {
		return err
	}
	d.startClients(p, 70, time.Second, numbered("video-%d.mp4"))
	return nil
}

// growing gets 16 tasks a second and finishes 8. Its queue is full after about seven hours, and from then on it sheds.
func growing(d *demo, name string) error {
	p, err := addPool(d, newPlainPool, name, takes(500*time.Millisecond), pools.WithWorkers(4, 4), pools.WithQueueCapacity(200_000))
	if err != nil {
		return err
	}
	d.startArrivals(p, 16, numbered("document %d"))
	return nil
}

// shedding gets 70 tasks a second and finishes 40, and its short queue refuses the rest.
func shedding(d *demo, name string) error {
	p, err := addPool(d, newPlainPool, name, takes(200*time.Millisecond), pools.WithWorkers(8, 8), pools.WithQueueCapacity(16))
	if err != nil {
		return err
	}
	d.startArrivals(p, 70, numbered("query %d"))
	return nil
}

// failing has workers to spare, but most of its tasks end with an error.
func failing(d *demo, name string) error {
	p, err := addPool(d, newPlainPool, name, fails(0.6, 200*time.Millisecond), pools.WithWorkers(12, 12))
	if err != nil {
		return err
	}
	d.startArrivals(p, 20, numbered("charge %d"))
	return nil
}

// retrying needs three runs for the average task.
func retrying(d *demo, name string) error {
	p, err := addPool(d, newFlowPool, name, fails(2.0/3, 100*time.Millisecond))
	if err != nil {
		return err
	}
	d.startArrivals(p, 10, numbered("delivery %d"))
	return nil
}

// paused is never resumed.
func paused(d *demo, name string) error {
	p, err := addPool(d, newFlowPool, name, takes(250*time.Millisecond))
	if err != nil {
		return err
	}
	d.startClients(p, 60, 2*time.Second, numbered("row %d"))
	d.load.Go(func() {
		if sleep(d.ctx, troubleDelay) == nil {
			p.Pause()
		}
	})
	return nil
}

// breakerOpen loses its backend, so every probe fails.
func breakerOpen(d *demo, name string) error {
	backend := breaksDown(takes(100*time.Millisecond), fails(1, 100*time.Millisecond))
	p, err := addPool(d, newFlowPool, name, backend, pools.WithBreaker(5, 10*time.Second))
	if err != nil {
		return err
	}
	d.startClients(p, 30, 2*time.Second, numbered("address %d"))
	return nil
}

// rateLimited has free workers and a backlog, since only five tasks may start in a second.
func rateLimited(d *demo, name string) error {
	p, err := addPool(d, newFlowPool, name, takes(300*time.Millisecond), pools.WithRate(5, time.Second, 1))
	if err != nil {
		return err
	}
	d.startClients(p, 60, 2*time.Second, numbered("message %d"))
	return nil
}

// heldAtCore has a backlog that never fills its queue, so it stays at 2 of its 16 workers.
func heldAtCore(d *demo, name string) error {
	p, err := addPool(d, newPlainPool, name, takes(250*time.Millisecond))
	if err != nil {
		return err
	}
	d.startClients(p, 60, 2*time.Second, numbered("/articles/%d"))
	return nil
}
