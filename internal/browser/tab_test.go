package browser

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// The sizes of the window, in CSS pixels.
const (
	wideWidth  = 1200
	phoneWidth = 360
	height     = 700
)

// A tab shows a page for one test. Its methods fail that test.
type tab struct {
	t   *testing.T
	ctx context.Context

	// requestsMayFail allows the error that Chromium itself logs for each failed request.
	requestsMayFail bool
}

// open shows url in a new tab, and returns when the page has its first answer.
func open(t *testing.T, url string) *tab {
	t.Helper()
	needBrowser(t)
	ctx, closeTab := chromedp.NewContext(browser)
	tab := &tab{t: t, ctx: ctx}

	messages := chromedp.Console(ctx)
	logged := make(chan []chromedp.ConsoleMessage)
	go func() {
		var all []chromedp.ConsoleMessage
		for message, err := range messages {
			if err == nil {
				all = append(all, message)
			}
		}
		logged <- all
	}()
	t.Cleanup(func() {
		closeTab()
		tab.checkConsole(<-logged)
	})

	tab.do(chromedp.EmulateViewport(wideWidth, height))
	tab.visit(url)
	return tab
}

func (tab *tab) checkConsole(messages []chromedp.ConsoleMessage) {
	for _, message := range messages {
		isError := message.Type == chromedp.ConsoleError || message.IsException()
		isAllowed := tab.requestsMayFail && message.Source == "network"
		if isError && !isAllowed {
			tab.t.Errorf("the console has %v, at %s:%d", message, message.URL, message.Line+1)
		}
	}
}

func (tab *tab) visit(url string) {
	tab.t.Helper()
	tab.do(chromedp.Navigate(url))
	tab.waitUntilLive()
}

func (tab *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	check(tab.t, chromedp.Do(ctx, actions...))
}

func try[T any](tab *tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

// eval returns the value of a JavaScript expression.
func eval[T any](tab *tab, expression string) T {
	tab.t.Helper()
	value, err := try(tab, chromedp.Evaluate[T](expression))
	if err != nil {
		tab.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// run runs JavaScript statements.
func (tab *tab) run(statements string) {
	tab.t.Helper()
	eval[bool](tab, "{"+statements+"}; true")
}

// expect checks that a JavaScript expression has the value want now.
func expect[T any](tab *tab, expression string, want T) {
	tab.t.Helper()
	if got := eval[T](tab, expression); !reflect.DeepEqual(got, want) {
		tab.t.Errorf("%s = %#v, want %#v", expression, got, want)
	}
}

// waitFor waits until a JavaScript expression has the value want. Until then it may also throw.
func waitFor[T any](tab *tab, expression string, want T) {
	tab.t.Helper()
	deadline := time.Now().Add(patience)
	for {
		got, err := try(tab, chromedp.Evaluate[T](expression))
		if err == nil && reflect.DeepEqual(got, want) {
			return
		}
		if time.Now().After(deadline) {
			tab.t.Fatalf("%s = %#v with error %v, want %#v", expression, got, err, want)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (tab *tab) waitUntilLive() {
	tab.t.Helper()
	waitFor(tab, element("#connection")+".dataset.state", "live")
}

// waitForUpdate waits until the page has shown another answer.
func (tab *tab) waitForUpdate() {
	tab.t.Helper()
	before := eval[int64](tab, "lastAnswerTime")
	waitFor(tab, fmt.Sprintf("lastAnswerTime > %d", before), true)
}

// element returns an expression for the first element that matches selector.
func element(selector string) string {
	return fmt.Sprintf("document.querySelector(%q)", selector)
}

// visible returns an expression for the elements that match selector and can be seen.
func visible(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())", selector)
}

// count returns an expression for the number of visible elements that match selector.
func count(selector string) string { return visible(selector) + ".length" }

// texts returns an expression for the texts of the visible elements that match selector.
func texts(selector string) string { return visible(selector) + ".map(e => e.textContent)" }

// keys returns an expression for the ids or names of the visible pools, charts, series or diagnoses that match selector.
func keys(selector string) string { return visible(selector) + ".map(e => e.dataset.key)" }

// shows returns an expression for whether a visible element that matches selector contains text.
func shows(selector, text string) string {
	return fmt.Sprintf("%s.some(text => text.includes(%q))", texts(selector), text)
}

// byKey returns a selector for the last of path, each of whose keys is inside the one before.
func byKey(path ...string) string {
	selectors := make([]string, len(path))
	for i, key := range path {
		selectors[i] = fmt.Sprintf("[data-key='%s']", key)
	}
	return strings.Join(selectors, " ")
}
