package jsapi

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// These are the server's error codes that the client has no name for.
const (
	NoSuitablePeers      jetstream.ErrorCode = 10005
	ExceedsConsumerCount jetstream.ErrorCode = 10026
	ExceedsStreamCount   jetstream.ErrorCode = 10027
	ExceedsStorage       jetstream.ErrorCode = 10047
	ExceedsStreamSize    jetstream.ErrorCode = 10054
	WrongStream          jetstream.ErrorCode = 10060
	NotClustered         jetstream.ErrorCode = 10074
	StreamIsFull         jetstream.ErrorCode = 10077
	MaxBytesRequired     jetstream.ErrorCode = 10113
	NoLimitsForTier      jetstream.ErrorCode = 10120
	ExceedsAckPending    jetstream.ErrorCode = 10121
)

// HasCode reports whether err is an answer of the server with the given code.
func HasCode(err error, code jetstream.ErrorCode) bool {
	answer, ok := errors.AsType[*jetstream.APIError](err)
	return ok && answer.ErrorCode == code
}

// IsTransient reports whether err is one that an election or a restart causes.
func IsTransient(err error) bool {
	if answer, ok := errors.AsType[*jetstream.APIError](err); ok {
		return answer.Code == http.StatusServiceUnavailable || strings.Contains(answer.Description, "is offline")
	}
	return isAny(err, context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrReconnectBufExceeded)
}

// IsRefusal reports whether the server will not carry out a request, as opposed to an outage having hit it.
func IsRefusal(err error) bool {
	// This code comes with the same status as an election, so it must be tested first.
	if HasCode(err, StreamIsFull) {
		return true
	}
	isOutage := isAny(err, context.Canceled, jetstream.ErrNoStreamResponse,
		nats.ErrConnectionClosed, nats.ErrConnectionDraining, nats.ErrDisconnected)
	return !isOutage && !IsTransient(err)
}

// IsNotFound reports whether err says that a consumer or its stream does not exist.
func IsNotFound(err error) bool {
	return isAny(err, jetstream.ErrConsumerNotFound, jetstream.ErrStreamNotFound)
}

// IsConflict reports whether a write failed because its subject's last message was not the expected one.
func IsConflict(err error) bool {
	return HasCode(err, jetstream.JSErrCodeStreamWrongLastSequence) ||
		HasCode(err, jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}
