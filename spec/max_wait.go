package spec

import "time"

func (p *poolReader) maxWaitField() field {
	return p.queueKeys.get("max_wait").under(p.keys.get("queue"))
}

func (p *poolReader) readMaxWait() time.Duration {
	f := p.maxWaitField()
	if p.Kind == Scheduled {
		p.refuse(f, "its tasks are meant to wait until they are due, so remove it, or let the handler submit to a second pool that has it")
		return 0
	}
	return p.positiveDuration(f, "or every task that has to wait would expire; remove the key for no limit")
}

// checkMaxWait refuses a max_wait that ends before a batch has to start.
func (p *poolReader) checkMaxWait() {
	if p.Flow.MaxWait == 0 || p.Flow.MaxWait > p.Flow.Batch.Wait {
		return
	}
	maxWait := p.maxWaitField()
	batchWait := p.batchKeys.get("wait").under(p.keys.get("batch"))
	p.diags.Errorf(p.conflict(maxWait, batchWait), "queue.max_wait %s is not above batch.wait %s, so a task would expire while its batch fills; raise max_wait or lower wait",
		clip(maxWait.value.Value), clip(batchWait.value.Value))
}
