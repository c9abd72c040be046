package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

// answerFile asks for the answers that the output does not have yet, and appends them in order.
func answerFile(ctx context.Context, pool *askPool, inputPath, outputPath string, stderr io.Writer) (err error) {
	prompts, err := readPrompts(inputPath)
	if err != nil {
		return err
	}
	out, err := resumeOutput(outputPath, prompts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.file.Close()) }()
	bar := newProgressBar(stderr, len(prompts))
	bar.show(out.lines)
	defer bar.finish()

	for item, failure := range pool.Map(ctx, slices.Values(prompts[out.lines:]), 0) {
		if failure != nil && ctx.Err() != nil {
			return failure // The prompt was cut off, so it is left to the next run.
		}
		if err := out.write(newAnswer(item.Task, item.Result, failure)); err != nil {
			return err
		}
		bar.show(out.lines)
	}
	if out.failures > 0 {
		return fmt.Errorf("%d of %d prompts failed; %s has their errors", out.failures, out.lines, outputPath)
	}
	return nil
}
