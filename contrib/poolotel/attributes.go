package poolotel

import "go.opentelemetry.io/otel/attribute"

// scope is the instrumentation scope of the metrics and the spans.
const scope = "github.com/poolgen/poolgen/contrib/poolotel"

const (
	poolNameKey attribute.Key = "poolgen.pool.name"
	stateKey    attribute.Key = "poolgen.pool.state"
	attemptKey  attribute.Key = "poolgen.task.attempt"
	outcomeKey  attribute.Key = "poolgen.task.outcome"
)
