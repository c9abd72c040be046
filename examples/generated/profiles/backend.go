package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/poolgen/poolgen/runtime/pools"
)

var errNoSuchUser = errors.New("no such user")

type user struct {
	Name string `json:"name"`
}

// backend has the handlers of both pools.
type backend struct {
	url  string
	http *http.Client
}

// loadUsers gets a batch of distinct ids. One that is unknown fails only its own callers.
func (b *backend) loadUsers(ctx context.Context, ids []int64) ([]user, error) {
	query := url.Values{}
	for _, id := range ids {
		query.Add("id", strconv.FormatInt(id, 10))
	}
	body, err := b.get(ctx, "/users", query)
	if err != nil {
		return nil, err
	}
	var found map[int64]user
	if err := json.Unmarshal(body, &found); err != nil {
		return nil, err
	}

	users := make([]user, len(ids))
	errs := make(pools.BatchErrors, len(ids))
	for i, id := range ids {
		if u, ok := found[id]; ok {
			users[i] = u
		} else {
			errs[i] = errNoSuchUser
		}
	}
	return users, errs
}

func (b *backend) render(ctx context.Context, u user) ([]byte, error) {
	return b.get(ctx, "/render", url.Values{"name": {u.Name}})
}

func (b *backend) get(ctx context.Context, path string, query url.Values) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, b.url+path+"?"+query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	response, err := b.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", path, response.Status)
	}
	return io.ReadAll(response.Body)
}
