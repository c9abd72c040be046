package golden

import "sync"

type refusedCase struct {
	folder
	exitCode       int
	stdout, stderr string
	changed        []string
}

// refusedCases runs the command on each case alone, so that no case owes its outcome to another's error.
var refusedCases = sync.OnceValues(func() ([]refusedCase, error) {
	mod, folders, err := stage("refused")
	if err != nil {
		return nil, err
	}
	var cases []refusedCase
	for _, f := range folders {
		result, err := mod.Poolgen(f.dir())
		if err != nil {
			return nil, err
		}
		_, changed, err := f.changes(mod)
		if err != nil {
			return nil, err
		}
		cases = append(cases, refusedCase{f, result.ExitCode, result.Stdout, result.Stderr, changed})
	}
	return cases, nil
})
