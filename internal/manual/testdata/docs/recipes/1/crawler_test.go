package example

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const sitePages = 20

var errBroken = errors.New("broken")

func pageNumber(n int) *url.URL { return &url.URL{Host: "site", Path: strconv.Itoa(n)} }

// crawlSite crawls a site in which each page links to all, and returns how many requests succeeded.
func crawlSite(ctx context.Context, broken *url.URL) (int, error) {
	var fetched atomic.Int32
	c := &crawler{links: func(_ context.Context, page *url.URL) (links []*url.URL, err error) {
		if broken != nil && *page == *broken {
			return nil, errBroken
		}
		fetched.Add(1)
		for n := range sitePages {
			links = append(links, pageNumber(n))
		}
		return links, nil
	}}
	err := c.crawl(ctx, pageNumber(0))
	return int(fetched.Load()), err
}

func TestFetchesEachPageOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if fetched, err := crawlSite(t.Context(), nil); fetched != sitePages || err != nil {
			t.Errorf("fetched %d pages, with the error %v", fetched, err)
		}
	})
}

func TestReportsABrokenPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if fetched, err := crawlSite(t.Context(), pageNumber(7)); fetched != sitePages-1 || !errors.Is(err, errBroken) {
			t.Errorf("fetched %d pages, with the error %v", fetched, err)
		}
	})
}

func TestReportsAnInterruptWhileAllPagesWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		if fetched, err := crawlSite(ctx, nil); fetched != 3 || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("fetched %d pages, with the error %v", fetched, err)
		}
	})
}
