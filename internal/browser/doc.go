// Package browser tests the page of contrib/pooldebug, by driving its demo in headless Chromium.
// It has only tests, and is a module of its own so that pooldebug does not require the driver.
//
// The tests run "chromium" from the PATH, or the program that POOLGEN_CHROMIUM names. Without a
// browser they are skipped, unless POOLGEN_REQUIRE_BROWSER=1.
//
// They share one browser and one demo, which runs in real time, so they wait for what they expect
// and assert no duration. Each opens a tab, and fails if the page writes an error to the console.
// What the demo never does, such as hanging or removing a pool, is done by a proxy in front of it.
package browser
