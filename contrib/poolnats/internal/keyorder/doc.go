// Package keyorder makes the tasks of one key run one at a time and in the order of publishing,
// whichever process has them. Its whole interface is [Join], which returns an [intake.Source]. It
// touches the consumers that it is given and the session's tracker, and never decodes a task.
//
// # Partitions
//
// The server hashes each key to a partition, which is a subject with a consumer of its own. Every
// worker asks for the messages of every partition, and the server pins each consumer to one worker,
// its owner. The owner holds many messages at once, with a queue for each key, and lets only the
// first of each queue start. So a key that is slow or in back-off holds up no other.
//
// # Why a pin is not enough
//
// A pin says nothing of the messages that an earlier owner still has, or that were lost in transit.
// The server delivers those again only after later ones. So order rests on two other rules:
//
//  1. A task starts only while its partition is complete, which means that this process holds every
//     message that the server has delivered and not had acknowledged.
//  2. A key's next task starts only once the server has confirmed the acknowledgement of the one
//     before, which could otherwise be delivered again after it.
//
// The owner verifies that a partition is complete by comparing the server's count of pending messages
// with its own (verify.go). That stays true for as long as the consumer's sequence numbers arrive
// without a gap, and the lease lasts. A gap, a new pin or an expired lease makes it verify again.
//
// # The lease
//
// The lease is the time until which the server gives the held messages to nobody else. The owner
// reports progress on them, and then renews its pin. An answer to the renewal shows that the reports
// have arrived, so the lease then runs for half the ack wait from when they were sent (lease.go). An
// owner that is cut off thus stops starting tasks before the server chooses another. It cannot stop
// those that are already running.
//
// # A task's stages
//
//	queued -> ready -> running -> acking -> removed
//	  ^                   |
//	  +--- backingOff <---+
//
// A task waits out its back-off in this process. On the server it would be pending and held by
// nobody, and the partition would be incomplete for all that time.
//
// # Handover
//
// Each worker keeps a request open with a consumer that has no messages, so the server's count of
// those requests is the number of workers. One that owns more than its share hands partitions over
// (source.go): it stops asking for messages, lets the running tasks finish, gives the others back and
// drops its pin (handover.go). The server then pins the consumer to whoever has waited longest.
//
// # Locks
//
// One mutex guards a partition and all of its tasks. The tracker may be called with it held.
package keyorder
