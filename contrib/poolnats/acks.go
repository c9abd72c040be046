package poolnats

import "time"

// acks has the deliveries that are to be acknowledged.
type acks chan *delivery

// send passes on a lone one at once, and a stream of them in bursts, until a is closed. The client
// would make a system call for nearly each, and the server another.
func (a acks) send(interval time.Duration, send func(*delivery)) {
	for d := range a {
		send(d)
		if len(a) == 0 {
			time.Sleep(interval)
		}
	}
}
