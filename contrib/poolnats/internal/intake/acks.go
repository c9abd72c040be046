package intake

import "time"

// SendInBursts calls send for each of acks, until that is closed. A lone acknowledgement goes out at
// once, and a steady flow in one burst for each interval. Otherwise the client would make a system
// call for nearly each of them, and the server another.
func SendInBursts[D any](acks <-chan D, interval time.Duration, send func(D)) {
	for d := range acks {
		send(d)
		if len(acks) == 0 {
			time.Sleep(interval)
		}
	}
}
