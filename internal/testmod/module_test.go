package testmod_test

import (
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

// directive must not start a line of this file, where go generate would obey it.
const directive = "//go:generate go tool poolgen"

func moduleWith(t *testing.T, files map[string]string) *testmod.Module {
	t.Helper()
	mod, err := testmod.New(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := mod.WriteFile(name, content); err != nil {
			t.Fatal(err)
		}
	}
	return mod
}

func TestGoGenerateYieldsAWorkingPool(t *testing.T) {
	t.Parallel()
	mod := moduleWith(t, map[string]string{
		"blob/blob.go": "package blob\n\ntype Blob struct{ Data []byte }\n",
		"poolgen.yaml": `pools: {Hash: {task: blob.Blob, result: "[32]byte", handler: hash}}`,
		"hash.go": `package hash

import (
	"crypto/sha256"

	"example.com/downstream/blob"
)

` + directive + `

func hash(b blob.Blob) [32]byte { return sha256.Sum256(b.Data) }
`,
		"hash_test.go": `package hash

import (
	"crypto/sha256"
	"testing"

	"example.com/downstream/blob"
)

func TestCall(t *testing.T) {
	pool, err := NewHashPool()
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	sum, err := pool.Call(t.Context(), blob.Blob{Data: []byte("abc")})
	if err != nil || sum != sha256.Sum256([]byte("abc")) {
		t.Fatal(sum, err)
	}
}
`,
	})
	if _, err := mod.Go("generate", "./..."); err != nil {
		t.Fatal(err)
	}
	if err := mod.Test("./..."); err != nil {
		t.Fatal(err)
	}
}

func TestGenerateReportsABadSpec(t *testing.T) {
	t.Parallel()
	mod := moduleWith(t, map[string]string{"bad/poolgen.yaml": "pols: {}\n"})
	if err := mod.Generate("bad"); err == nil || !strings.Contains(err.Error(), "poolgen.yaml:1:1:") {
		t.Errorf("got %v, want the command's message", err)
	}
}

func TestVetReportsFindings(t *testing.T) {
	t.Parallel()
	mod := moduleWith(t, map[string]string{"a.go": "package a\n\nfunc F(n int) { n = n }\n"})
	if err := mod.Vet("./..."); err == nil || !strings.Contains(err.Error(), "self-assignment") {
		t.Errorf("got %v, want vet's finding", err)
	}
}

func TestInnerTestsRunUnderTheRaceDetector(t *testing.T) {
	t.Parallel()
	if race, err := testmod.Race(); err != nil {
		t.Fatal(err)
	} else if !race {
		t.Skip("the race detector is unavailable")
	}
	mod := moduleWith(t, map[string]string{"a_test.go": `package a

import "testing"

func TestRacy(t *testing.T) {
	n, done := 0, make(chan bool)
	go func() { n++; close(done) }()
	n++
	<-done
}
`})
	if err := mod.Test("."); err == nil || !strings.Contains(err.Error(), "DATA RACE") {
		t.Errorf("got %v, want a race report", err)
	}
}
