package pooldebug

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`<b a="c">\`:                        `<b a="c">\`,
		"größe 画像 👩\u200d💻 \ufffd":          "größe 画像 👩\u200d💻 \ufffd",
		"a\x1b[2J\r\n\t\x00\x7f":            `a\x1b[2J\r\n\t\x00\x7f`,
		"\u009b\u202e\u2028":                `\u009b\u202e\u2028`,
		"\xff\xc3":                          `\xff\xc3`,
		strings.Repeat("é", maxTextRunes):   strings.Repeat("é", maxTextRunes),
		strings.Repeat("é", maxTextRunes+1): strings.Repeat("é", maxTextRunes) + "…",
	} {
		if got := printable(text); got != want {
			t.Errorf("printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{formatCount(999), "999"},
		{formatCount(1204), "1,204"},
		{formatCount(-123456), "-123,456"},
		{formatCount(uint64(math.MaxUint64)), "18,446,744,073,709,551,615"},
		{countOf(1, "task"), "1 task"},
		{countOf(0, "task"), "0 tasks"},
		{formatRate(12.54), "12.5"},
		{formatRate(1234.5), "1,235"},
		{formatDuration(0), "0 s"},
		{formatDuration(1500 * time.Nanosecond), "1.5 µs"},
		{formatDuration(20 * time.Millisecond), "20 ms"},
		{formatDuration(2500 * time.Millisecond), "2.5 s"},
		{formatDuration(14999 * time.Millisecond), "15 s"},
		{formatDuration(10 * time.Minute), "10 min"},
		{formatDuration(150 * time.Minute), "2.5 h"},
	} {
		if got, want := c[0], c[1]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
