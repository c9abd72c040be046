// Package flowcontract tests what flow pools promise, on generated pools and in fake time.
// Each test file has one promise or topic; rig_test.go has what they share.
package flowcontract
