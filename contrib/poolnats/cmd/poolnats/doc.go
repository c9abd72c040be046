// Poolnats shows a queue's backlog and dead letters, and replays or deletes those. It needs no task
// type, and never creates a queue. Run "poolnats -h" for the usage.
//
// For each dead letter, "dead" prints the number, time, deliveries, id, error, headers and body. With -json,
// a body that is not UTF-8 is in body_base64. In both forms, characters that are not printable are escaped.
//
// "replay" and "delete" go on to the next letter after one that fails. In a queue with Config.Key, "replay"
// uses the key that is stored with the letter.
//
// The command refuses a SOCKS proxy, and a context of the nats tool that has an nsc lookup.
//
// The command owns its flags, its connection and its output. It reaches a queue only through
// package admin.
package main
