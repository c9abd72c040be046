package pooldebug

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// report is what a request gets as text, or encoded as JSON.
type report interface{ writeText(*bytes.Buffer) }

// ServeHTTP answers GET and HEAD, as the package's documentation describes, and refuses any other method.
func (p *Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setCommonHeaders(w.Header())
	query := r.URL.Query()
	media := preferredMediaType(r.Header.Values("Accept"))
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "this page only reads", http.StatusMethodNotAllowed)
	case p.isClosed():
		http.Error(w, "this page is closed", http.StatusServiceUnavailable)
	case query.Has("asset"):
		serveAsset(w, r, query.Get("asset"))
	case media == mediaHTML:
		serveAsset(w, r, "index.html") // Its script reads the query, and asks for the JSON.
	case query.Has("pool"):
		p.servePool(w, r, media, query.Get("pool"))
	default:
		serveReport(w, r, media, newOverview(p.allMonitors(), query.Get("filter")))
	}
}

func setCommonHeaders(header http.Header) {
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	header.Add("Vary", "Accept") // Middleware may have named other headers.
}

func (p *Page) servePool(w http.ResponseWriter, r *http.Request, media mediaType, id string) {
	m := p.monitorByID(id)
	if m == nil {
		http.Error(w, "no such pool", http.StatusNotFound)
		return
	}
	serveReport(w, r, media, newDetails(m))
}

func serveReport(w http.ResponseWriter, r *http.Request, media mediaType, content report) {
	var body bytes.Buffer
	if media == mediaJSON {
		if err := json.NewEncoder(&body).Encode(content); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
	} else {
		content.writeText(&body)
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	}
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	if r.Method != http.MethodHead {
		_, _ = body.WriteTo(w) // An error means that the client has gone.
	}
}
