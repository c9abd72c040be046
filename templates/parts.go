package templates

// A kind or feature that needs fields of its own declares them in its file, as a part, and
// names that here. Go has no other way to add a field.

type poolParts struct {
	scheduledPool
	flowPool
	forkJoinPool
	timedPool
	inspectedPool
	keyedPool
	statefulPool
}

type jobParts struct {
	scheduledJob
	flowJob
	timedJob
	orderedJob
}

type workerParts struct {
	recoveringWorker
	hookedWorker
	batchWorker
	timedWorker
	inspectedWorker
	statefulWorker
	forkJoinWorker
	callerWorker
}

type futureParts struct {
	scheduledFuture
	flowFuture
	keyedFuture
	timedFuture
}
