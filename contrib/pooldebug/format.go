package pooldebug

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/poolgen/poolgen/runtime/pools"
)

// maxTextRunes bounds a name or a task, which comes from the user and may be of any length.
const maxTextRunes = 200

// printable shortens text, and writes as Go escapes whatever a terminal or a browser would not
// simply show: control characters, changes of direction and invalid UTF-8.
func printable(text string) string {
	var out strings.Builder
	for runes := 0; text != ""; runes++ {
		if runes == maxTextRunes {
			return out.String() + "…"
		}
		r, size := utf8.DecodeRuneInString(text)
		isInvalid := r == utf8.RuneError && size == 1
		if !isInvalid && (unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r)) {
			out.WriteRune(r)
		} else {
			quoted := strconv.Quote(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return out.String()
}

type integer interface{ int | int64 | uint64 }

// formatCount writes a number with commas between its thousands.
func formatCount[N integer](n N) string {
	text := fmt.Sprint(n)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// countOf writes a number and a regular noun, as in "1 task" and "2 tasks".
func countOf[N integer](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return formatCount(n) + " " + noun + "s"
}

func formatLimit(n int) string {
	if n == pools.Unbounded {
		return "unbounded"
	}
	return formatCount(n)
}

func formatRate(perSecond float64) string {
	if perSecond >= 100 {
		return formatCount(int64(math.Round(perSecond)))
	}
	return oneDecimal(perSecond)
}

func formatShare(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func formatDuration(d time.Duration) string {
	seconds := int(d.Round(time.Second) / time.Second)
	switch {
	case d == 0:
		return "0 s"
	case d < time.Millisecond:
		return oneDecimal(float64(d)/float64(time.Microsecond)) + " µs"
	case d < time.Second:
		return oneDecimal(float64(d)/float64(time.Millisecond)) + " ms"
	case seconds < 10:
		return oneDecimal(d.Seconds()) + " s"
	case seconds < 120:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 120*60:
		return fmt.Sprintf("%d min", seconds/60)
	default:
		return oneDecimal(d.Hours()) + " h"
	}
}

func oneDecimal(x float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(x, 'f', 1, 64), ".0")
}
