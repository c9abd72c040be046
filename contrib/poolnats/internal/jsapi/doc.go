// Package jsapi has what every part of poolnats needs to call the JetStream API: the time limits of
// a call, what its errors mean, and how to notice that the server has denied a subject.
//
// It knows nothing of queues, and imports no other package of this module.
package jsapi
