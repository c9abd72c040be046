//poolgen:if Batch

package templates

// Batch holds if the handler takes batches.
func (o Options) Batch() bool { return o.Spec.Flow.Batch.Size > 0 }

// BeforeEach holds if that hook runs for each task of a batch, and so does AfterEach.
func (o Options) BeforeEach() bool { return o.Batch() && o.Spec.Hooks.Before.IsSet() }
func (o Options) AfterEach() bool  { return o.Batch() && o.Spec.Hooks.After.IsSet() }

type batchWorker struct {
	results []xPoolResult
}

//poolgen:doc XPool.ExecuteBatch
// It does not decide which tasks the handler gets in one batch.

//poolgen:doc XFuture.Cancel
// [Context] A batch shares its context, which ends once all its tasks are cancelled.

//poolgen:doc XPool.WaitIdle
// Meanwhile batches do not wait to fill.

var _ = plugAt(noticeLayer, Options.BeforeEach, &seam.Attempt, func(p *XPool, w *xPoolWorker, run func()) {
	if !w.run.RunBeforeHooks() {
		return
	}
	run()
})

var _ = plug(Options.Batch, &seam.RecordOutcome, func(p *XPool, w *xPoolWorker) {
	if opt.Result() {
		w.run.RecordBatch(w.results, w.err)
		w.results = nil
	} else {
		w.run.RecordBatchError(w.err)
	}
})
