package intake

import (
	"context"
	"errors"
	"time"
)

// ErrWrongPin says that the consumer is no longer pinned to this process.
var ErrWrongPin = errors.New("the server no longer knows the pin")

var errPinNotRenewed = errors.New("the server has not renewed the pin")

// RenewPin keeps the consumer pinned to this process. Only a request for messages does that, so it
// sends one that no message fits. It may be called while Run runs.
func (p *Puller) RenewPin(ctx context.Context, group, pin string) error {
	request := Request{Batch: 1, MaxBytes: 1, Expires: time.Millisecond, Group: group, Pin: pin}
	answer, err := p.session.Conn.RequestWithContext(ctx, p.subject, request.encode())
	if err != nil {
		return err
	}
	status := answer.Header.Get(statusHeader)
	switch {
	case status == statusWrongPin:
		return ErrWrongPin
	case status == statusExpired, answer.Header.Get(descriptionHeader) == descriptionTooManyBytes:
		return nil
	}
	return errPinNotRenewed
}
