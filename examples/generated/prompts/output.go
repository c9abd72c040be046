package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// answer is a line of the output.
type answer struct {
	Line   int    `json:"line"`
	Prompt string `json:"prompt"`
	Text   string `json:"answer,omitempty"`
	Error  string `json:"error,omitempty"`
}

func newAnswer(p prompt, text string, failure error) answer {
	if failure != nil {
		return answer{Line: p.line, Prompt: p.Text, Error: failure.Error()}
	}
	return answer{Line: p.line, Prompt: p.Text, Text: text}
}

func (a answer) belongsTo(p prompt) bool { return a.Line == p.line && a.Prompt == p.Text }

// output is the file of answers. They are in order, so it is also the record of how far the job has got.
type output struct {
	file            *os.File
	lines, failures int
}

// resumeOutput opens the file for the next answer, and cuts off a line that a crash left unfinished.
// It refuses a file that holds anything but the answers to the first of these prompts.
func resumeOutput(path string, prompts []prompt) (*output, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	out := &output{}
	for text := range bytes.Lines(content) {
		if isUnfinishedAnswer(text) {
			if err := os.Truncate(path, int64(len(content)-len(text))); err != nil {
				return nil, err
			}
			break
		}
		var a answer
		if json.Unmarshal(text, &a) != nil || out.lines == len(prompts) || !a.belongsTo(prompts[out.lines]) {
			return nil, fmt.Errorf("%s:%d: not an answer to this input", path, out.lines+1)
		}
		out.count(a)
	}
	out.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	return out, err
}

func isUnfinishedAnswer(text []byte) bool {
	start := []byte(`{"line":`)
	startsAsAnswer := bytes.HasPrefix(text, start) || bytes.HasPrefix(start, text)
	return startsAsAnswer && !bytes.HasSuffix(text, []byte("\n"))
}

// write appends a whole line at once and buffers nothing, so there is nothing to flush after a signal.
func (out *output) write(a answer) error {
	if err := json.NewEncoder(out.file).Encode(a); err != nil {
		return err
	}
	out.count(a)
	return nil
}

func (out *output) count(a answer) {
	out.lines++
	if a.Error != "" {
		out.failures++
	}
}
