package instant

import (
	"math"
	"time"
)

// Never is the time of what will not happen by itself.
const Never = time.Duration(math.MaxInt64)

// Later returns from plus by, or Never if the sum would overflow. from must not be negative.
func Later(from, by time.Duration) time.Duration { return from + min(by, Never-from) }
