package pooldebug

import (
	"mime"
	"strconv"
	"strings"
)

// mediaType is a form that a response can take. Of two that a client likes equally, it gets the greater.
type mediaType int

const (
	mediaText mediaType = iota
	mediaJSON
	mediaHTML
)

var mediaTypes = map[string]mediaType{"text/plain": mediaText, "application/json": mediaJSON, "text/html": mediaHTML}

// preferredMediaType goes by the types that the Accept headers name. A wildcard, which is all that curl sends, gets text.
func preferredMediaType(accept []string) mediaType {
	best, bestQuality := mediaText, 0.0
	for entry := range strings.SplitSeq(strings.Join(accept, ","), ",") {
		name, params, err := mime.ParseMediaType(entry)
		media, known := mediaTypes[name]
		if err != nil || !known {
			continue
		}
		quality, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			quality = 1
		}
		if quality > bestQuality || quality > 0 && quality == bestQuality && media > best {
			best, bestQuality = media, quality
		}
	}
	return best
}
