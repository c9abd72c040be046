package pooldebug

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
)

// BenchmarkOverview serves 200 pools that have a full history and two diagnoses each.
// It fills in their monitors itself, since sampling would take a quarter of an hour.
func BenchmarkOverview(b *testing.B) {
	page := New()
	defer page.Close()
	w := replay(60, rising(4, 5, 10))
	for i := range 200 {
		name := "pool-" + strconv.Itoa(i)
		m := &monitor{id: name, name: name, cancel: func() {}, samples: newRing[sample](len(w)), points: newRing[point](chartSeconds)}
		for _, s := range w {
			m.samples.push(s)
		}
		for range chartSeconds {
			m.points.push(newPoint(w))
		}
		page.monitors[name] = m
	}
	for name, accept := range map[string]string{"JSON": "application/json", "text": "text/plain"} {
		b.Run(name, func(b *testing.B) {
			request := httptest.NewRequest(http.MethodGet, "/", nil)
			request.Header.Set("Accept", accept)
			b.ReportAllocs()
			var size int
			for b.Loop() {
				response := httptest.NewRecorder()
				page.ServeHTTP(response, request)
				size = response.Body.Len()
			}
			b.ReportMetric(float64(size), "B/response")
		})
	}
}
