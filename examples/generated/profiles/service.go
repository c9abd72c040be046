package main

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/poolgen/poolgen/runtime/pools"
)

type service struct {
	users *userPool
	pages *pagePool
}

func newService(b *backend) (*service, error) {
	users, err := newUserPool(b)
	if err != nil {
		return nil, err
	}
	pages, err := newPagePool(b)
	if err != nil {
		return nil, err
	}
	return &service{users: users, pages: pages}, nil
}

func (s *service) close() error { return errors.Join(s.users.Close(), s.pages.Close()) }

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /users/{id}", s.serveProfile)
	return mux
}

func (s *service) serveProfile(w http.ResponseWriter, r *http.Request) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		http.Error(w, "the id must be a number", http.StatusBadRequest)
		return
	}
	page, err := s.profile(r.Context(), id)
	switch {
	case err == nil:
		_, _ = w.Write(page)
	case errors.Is(err, pools.ErrExpired), errors.Is(err, pools.ErrRejected):
		w.Header().Set("Retry-After", "1")
		http.Error(w, "too busy", http.StatusServiceUnavailable)
	case errors.Is(err, errNoSuchUser):
		http.Error(w, errNoSuchUser.Error(), http.StatusNotFound)
	default:
		if r.Context().Err() == nil { // A client that has left is no fault of the backend.
			slog.Error("no profile", "id", id, "error", err)
		}
		http.Error(w, "the backend failed", http.StatusBadGateway)
	}
}

// profile loads the user before it asks for a page, so that only the rendering counts towards the
// latency target, and the limit on pages does not keep the batches of users small.
func (s *service) profile(ctx context.Context, id int64) ([]byte, error) {
	u, err := s.users.Call(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.pages.Call(ctx, u)
}
