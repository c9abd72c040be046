package instant

import (
	"math"
	"time"
)

// Never is the time of what will not happen by itself.
const Never = time.Duration(math.MaxInt64)

// Later returns the time that is by after from, or Never.
func Later(from, by time.Duration) time.Duration { return from + min(by, Never-from) }
