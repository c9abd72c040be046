package main

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
)

const maxURL = 2048

// page is an address in one spelling, so that no page is fetched twice and no host has two keys.
type page struct{ url, host string }

func parseSeeds(addresses []string) (seeds []page, err error) {
	for _, address := range addresses {
		seed, ok := resolve(&url.URL{}, address)
		if !ok {
			return nil, fmt.Errorf("%q is not an http or https URL without a user", address)
		}
		seeds = append(seeds, seed)
	}
	return seeds, nil
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// resolve returns the page that a link on base leads to, unless that is none to crawl.
func resolve(base *url.URL, link string) (p page, ok bool) {
	u, err := base.Parse(strings.TrimSpace(link))
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" || u.User != nil {
		return page{}, false
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[u.Scheme])
	u.Fragment, u.RawQuery = "", strings.ReplaceAll(u.RawQuery, " ", "%20")
	if u.Path == "" {
		u.Path = "/"
	}
	// The clone keeps a queued page from holding on to the text that it was found in.
	p = page{url: u.String(), host: strings.Clone(u.Host)}
	return p, len(p.url) <= maxURL
}

// These do for tidy HTML, with the standard library alone. For any HTML, use golang.org/x/net/html.
var (
	notMarkup = regexp.MustCompile(`(?is)<!--.*?-->|<script\b.*?</script>`)
	reference = regexp.MustCompile(`(?i)<(a|base)\s(?:[^>]*?\s)?href\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+)[\s>])`)
)

func linksIn(base *url.URL, body []byte) (links []page) {
	for _, match := range reference.FindAllStringSubmatch(string(notMarkup.ReplaceAll(body, nil)), -1) {
		link := html.UnescapeString(match[2] + match[3] + match[4])
		if strings.EqualFold(match[1], "base") {
			if u, err := base.Parse(link); err == nil {
				base = u
			}
		} else if p, ok := resolve(base, link); ok {
			links = append(links, p)
		}
	}
	return links
}
