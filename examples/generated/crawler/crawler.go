package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"mime"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	maxBody = 2 << 20          // links beyond this much of a page are not seen
	maxWait = 10 * time.Minute // a host that asks for more is left alone for good
)

var errHostClosed = fmt.Errorf("the host asked for a pause of more than %v", maxWait)

type crawler struct {
	pool     *fetchPool
	client   *http.Client
	hosts    map[string]*host // those that may be crawled; never changes
	maxPages int64

	seen  sync.Map // of URLs
	found atomic.Int64

	out, report *log.Logger
}

type host struct{ closed atomic.Bool }

func newCrawler(seeds []page, maxPages int64, transport http.RoundTripper, out, report *log.Logger) *crawler {
	c := &crawler{hosts: map[string]*host{}, maxPages: maxPages, out: out, report: report}
	for _, seed := range seeds {
		c.hosts[seed.host] = &host{}
	}
	c.client = &http.Client{
		Transport: transport,
		// A redirect is queued like a link. Followed here, it would escape the rate and the allowed hosts.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c
}

// visit queues those of the pages that are new, and on an allowed host.
func (c *crawler) visit(ctx context.Context, pages []page) error {
	for _, p := range pages {
		if c.hosts[p.host] == nil || c.found.Load() > c.maxPages {
			continue
		}
		if _, seen := c.seen.LoadOrStore(p.url, true); seen || c.found.Add(1) > c.maxPages {
			continue
		}
		if err := c.pool.Execute(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// fetch makes one request. Its error tells the pool whether to make another, and when.
func (c *crawler) fetch(ctx context.Context, p page) error {
	if c.hosts[p.host].closed.Load() {
		return pools.Permanent(errHostClosed)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url, nil)
	if err != nil {
		return pools.Permanent(err)
	}
	request.Header.Set("User-Agent", "poolgen-example-crawler")
	response, err := c.client.Do(request)
	if err != nil {
		return judgeNetworkError(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusBadRequest {
		return c.judgeStatus(p, response)
	}

	var links []page
	if response.StatusCode >= http.StatusMultipleChoices {
		if target, ok := resolve(request.URL, response.Header.Get("Location")); ok {
			links = []page{target}
		}
	} else if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind == "text/html" {
		body, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
		if err != nil {
			return err
		}
		links = linksIn(request.URL, body)
	}
	c.out.Println(response.StatusCode, p.url)
	// A ctx that had just timed out would have the pool refuse a page that counts as seen.
	if err := c.visit(context.WithoutCancel(ctx), links); !errors.Is(err, pools.ErrShutdown) {
		return err
	}
	return nil // the crawl is being stopped, which is no fault of this page
}

func judgeNetworkError(err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if lookup, ok := errors.AsType[*net.DNSError](err); untrusted || ok && lookup.IsNotFound {
		return pools.Permanent(err)
	}
	return err
}

func (c *crawler) judgeStatus(p page, response *http.Response) error {
	err := fmt.Errorf("status %d", response.StatusCode)
	switch response.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
	default:
		return pools.Permanent(err)
	}

	wait, ok := retryAfter(response.Header)
	switch {
	case !ok:
		return err
	case wait > maxWait:
		c.hosts[p.host].closed.Store(true)
		return pools.Permanent(fmt.Errorf("%w: %w", err, errHostClosed))
	}
	// RetryAfter holds back this page alone, and PauseKey the rest of its host.
	c.pool.PauseKey(p.host, wait)
	return pools.RetryAfter(err, wait)
}

func (c *crawler) retrying(p page, err error, delay time.Duration) {
	c.report.Printf("%s: %v; trying again in %v", p.url, err, delay.Round(time.Millisecond))
}

func (c *crawler) failed(p page, err error) { c.report.Printf("%s: %v", p.url, err) }
