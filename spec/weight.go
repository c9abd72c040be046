package spec

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

// weightUnits holds the units of a weight. Their case counts: mb and Mb may be bits.
var weightUnits = map[string]int64{
	"": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30,
}

var weightForm = regexp.MustCompile(`^([0-9.]+) *([A-Za-z]*)$`)

// weight reads a limit on weight, which is Unbounded if f is absent. Unlike a
// count, it may pass 32 bits.
func (r *reader) weight(f field) Size {
	s, ok := r.scalar(f)
	if !ok || fold(s) == "unbounded" {
		return Unbounded
	}
	n, flaw := parseWeight(s, weightLimit)
	if flaw != "" {
		r.diags.Errorf(r.pos(f.value), "%s cannot be %s%s", f.key.path, quote(s), flaw)
	}
	return n
}

// weightUse says whether a message about a weight may offer unbounded in its place.
type weightUse bool

const (
	weightLimit  weightUse = true
	weightAmount weightUse = false
)

// offer returns alternative if the weight may be unbounded, and otherwise "".
func (use weightUse) offer(alternative string) string {
	if use == weightLimit {
		return alternative
	}
	return ""
}

// parseWeight returns the weight s, or else the end of the message that refuses it.
func parseWeight(s string, use weightUse) (n Size, flaw string) {
	general := "; write a positive number, alone or with kB, MB, GB, KiB, MiB or GiB" + use.offer(", or unbounded")
	parts := weightForm.FindStringSubmatch(ungroup(s))
	switch {
	case use == weightLimit && meansUnbounded(s):
		return 0, "; write unbounded"
	case parts == nil || !decimal.MatchString(parts[1]):
		return 0, general
	case leadingZero.MatchString(s):
		return 0, ", which YAML may read as octal; drop the leading zero"
	}
	number, unitName := parts[1], parts[2]
	value, _ := new(big.Rat).SetString(number)
	unit, known := weightUnits[unitName]
	if value.Sign() == 0 {
		return 0, ", which leaves no room for a task; write a positive number" + use.offer(", or unbounded for no limit")
	}
	if !known {
		if fix := respellWeight(number, value, unitName, ""); fix != "" {
			return 0, "; write " + fix
		}
		return 0, general
	}
	value.Mul(value, big.NewRat(unit, 1))
	switch {
	case value.Cmp(big.NewRat(int64(Unbounded-1), 1)) > 0:
		return 0, ", which is too large; write a smaller number" + use.offer(", or unbounded")
	case !value.IsInt():
		whole := new(big.Int).Quo(value.Num(), value.Denom())
		return 0, fmt.Sprintf(", which is not a whole number; write one, such as %d", whole.Int64()+1)
	case ungroup(s) != s:
		return 0, "; write " + number + unitName
	}
	return Size(value.Num().Int64()), ""
}

// respellWeight returns what to write for a weight whose unit is not known, or "". Each
// spelling that it offers ends in suffix.
func respellWeight(number string, value *big.Rat, unit, suffix string) string {
	unit = strings.TrimSuffix(strings.ToLower(unit), "s")
	if unit == "b" || unit == "byte" {
		return number + suffix + ", with no unit"
	}
	for _, u := range []struct {
		word, decimal, binary string
	}{{"kilo", "kB", "KiB"}, {"mega", "MB", "MiB"}, {"giga", "GB", "GiB"}, {"tera", "GB", "GiB"}} {
		inDecimal, inBinary := number+u.decimal, number+u.binary
		if u.word == "tera" { // it has no unit of its own
			inDecimal, inBinary = scaled(value, 1000)+u.decimal, scaled(value, 1024)+u.binary
		}
		switch letter := u.word[:1]; unit {
		case letter + "i", letter + "ib":
			return inBinary + suffix
		case letter, letter + "b", u.word + "byte":
			return fmt.Sprintf("%s for powers of 1000, or %s for powers of 1024", inDecimal+suffix, inBinary+suffix)
		}
	}
	return ""
}

// scaled returns value times factor, in decimal.
func scaled(value *big.Rat, factor int64) string {
	product := new(big.Rat).Mul(value, big.NewRat(factor, 1))
	digits, _ := product.FloatPrec()
	return product.FloatString(digits)
}
