package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

type prompt struct {
	line int
	Text string `json:"prompt"`
}

// estimatedTokens is what the pool takes from the budget before a request: a token for four bytes,
// and as many again for the answer.
func (p prompt) estimatedTokens() int { return 2 * (len(p.Text)/4 + 1) }

// readPrompts skips blank lines. Its error has the position of every bad one.
func readPrompts(path string) ([]prompt, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var prompts []prompt
	var problems []error
	for i, text := range bytes.Split(content, []byte("\n")) {
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		p := prompt{line: i + 1}
		if err := json.Unmarshal(text, &p); err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: %w", path, p.line, err))
		} else if p.Text == "" {
			problems = append(problems, fmt.Errorf(`%s:%d: "prompt" is missing or empty`, path, p.line))
		}
		prompts = append(prompts, p)
	}
	return prompts, errors.Join(problems...)
}
