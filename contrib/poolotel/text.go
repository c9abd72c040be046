package poolotel

import (
	"slices"
	"strings"
	"unicode/utf8"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

// validText replaces the bytes of s that are not UTF-8. OTLP cannot encode them, and an exporter
// then loses every span of the batch.
func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

func isInvalidText(s string) bool { return !utf8.ValidString(s) }

// repairAttributes finds the attributes in options whose text is not UTF-8, and sets them on span
// again with valid text.
func repairAttributes(span trace.Span, options []trace.SpanStartOption) {
	if len(options) == 0 || !span.IsRecording() {
		return
	}
	config := trace.NewSpanStartConfig(options...)
	// Of several values for one key, a set keeps the last, as the span does.
	given := attribute.NewSet(config.Attributes()...)
	for _, a := range given.ToSlice() {
		switch {
		case a.Value.Type() == attribute.STRING && isInvalidText(a.Value.AsString()):
			span.SetAttributes(a.Key.String(validText(a.Value.AsString())))
		case a.Value.Type() == attribute.STRINGSLICE && slices.ContainsFunc(a.Value.AsStringSlice(), isInvalidText):
			texts := a.Value.AsStringSlice()
			for i, text := range texts {
				texts[i] = validText(text)
			}
			span.SetAttributes(a.Key.StringSlice(texts))
		}
	}
}
