package spec

import (
	"fmt"
	"go/token"
	"strings"
	"unicode"
	"unicode/utf8"
)

// NamesOf derives a pool's names from its key. The key need not be an
// identifier itself, so a keyword will do, but it must start with a letter: Go
// ignores a file whose name starts with an underscore.
func NamesOf(name string) (Names, error) {
	first, _ := utf8.DecodeRuneInString(name)
	if !unicode.IsLetter(first) || !token.IsIdentifier(name+"Pool") {
		return Names{}, fmt.Errorf("pool name %s cannot start a Go name; use letters and digits, a letter first, such as %s", quote(name), suggestName(name))
	}
	base := name
	if name != "Pool" {
		base = strings.TrimSuffix(name, "Pool")
	}
	words := splitWords(base)
	names := Names{
		Base:        base,
		Pool:        base + "Pool",
		Constructor: "new" + capitalise(base) + "Pool",
		Future:      base + "Future",
		Scope:       base + "Scope",
		Fork:        base + "Fork",
		Prefix:      base + "Pool",
		File:        strings.ToLower(strings.Join(words, "_")) + "_pool.gen.go",
	}
	if token.IsExported(base) {
		names.Constructor = "New" + names.Pool
		names.Prefix = strings.ToLower(words[0]) + names.Pool[len(words[0]):]
	}
	if len(names.File) > maxFileName {
		return Names{}, fmt.Errorf("pool name %s gives a file name longer than %d bytes; shorten it", quote(name), maxFileName)
	}
	return names, nil
}

// splitWords splits an identifier at underscores and changes of case.
func splitWords(name string) []string {
	var words []string
	for part := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == '_' }) {
		letters, start := []rune(part), 0
		for i := 1; i < len(letters); i++ {
			if unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || continuesWord(letters[i+1:])) {
				words = append(words, string(letters[start:i]))
				start = i
			}
		}
		words = append(words, string(letters[start:]))
	}
	return words
}

// continuesWord reports whether rest, which follows a run of capitals, makes a
// new word of the last one, as in HTTPFetch. The tails of URLs and IPv6 do not.
func continuesWord(rest []rune) bool {
	if len(rest) == 0 || !unicode.IsLower(rest[0]) {
		return false
	}
	plural := rest[0] == 's' && (len(rest) == 1 || !unicode.IsLower(rest[1]))
	version := rest[0] == 'v' && len(rest) > 1 && unicode.IsDigit(rest[1])
	return !plural && !version
}

func capitalise(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

// suggestName turns image-resize into ImageResize.
func suggestName(name string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		b.WriteString(capitalise(word))
	}
	if !token.IsIdentifier(b.String()) {
		return "Resize"
	}
	return clip(b.String())
}

// namespace records which pool owns each file and each public name.
type namespace struct {
	files, identifiers map[string]Text
}

func newNamespace() namespace {
	return namespace{files: map[string]Text{}, identifiers: map[string]Text{}}
}

// claim reserves names for the pool with this key.
func (ns namespace) claim(pool Text, names Names) error {
	// File names are lower case already, but a file system that ignores case
	// also equates letters that share a capital, such as σ and ς.
	file := strings.ToUpper(names.File)
	if owner, taken := ns.files[file]; taken {
		return fmt.Errorf("pools %s and %s (line %d) would both be written to %s; rename one", pool.Value, owner.Value, owner.Pos.Line, names.File)
	}
	// With distinct files, the clash that remains is NewX's type with X's constructor.
	identifiers := []string{names.Pool, names.Constructor}
	for _, id := range identifiers {
		if owner, taken := ns.identifiers[id]; taken {
			return fmt.Errorf("pools %s and %s (line %d) would both declare %s; rename one", pool.Value, owner.Value, owner.Pos.Line, id)
		}
	}
	ns.files[file] = pool
	for _, id := range identifiers {
		ns.identifiers[id] = pool
	}
	return nil
}
