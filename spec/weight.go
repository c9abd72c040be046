package spec

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"
)

var (
	// decimalUnits are the powers of 1000. Their case counts: KB and mb are often powers of 1024, and Mb is bits.
	decimalUnits = map[string]int64{"k": 1e3, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}

	// binaryUnits are the powers of 1024, in lower case. Any case will do but that of bitUnit.
	binaryUnits = map[string]int64{
		"": 1, "b": 1, "byte": 1, "bytes": 1,
		"ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}

	bitUnit       = regexp.MustCompile(`^[KMGT]ib$`)
	ambiguousUnit = regexp.MustCompile(`(?i)^([kmgt]i?b?|(kilo|mega|giga|tera)bytes?)$`)

	// weightNouns may follow a weight that is not bytes, in the singular or with an s.
	weightNouns = []string{"token", "unit", "credit", "point"}
	weightNoun  = regexp.MustCompile(`(?i) ?(?:` + strings.Join(weightNouns, "|") + `)s?$`)
)

// weight reads an amount of weight, or returns fallback if f is absent. Unlike a count, it may pass 32 bits.
func (r *reader) weight(f field, fallback Size) Size {
	general := flaw("; write a positive number, alone or with kB, MB, GB, KiB, MiB or GiB")
	zero := flaw(", which leaves no room for a task; write a positive number")
	if f.key.absentIf != nil { // a limit may be unbounded, and a burst may not
		general += ", or unbounded"
		zero += ", or unbounded for no limit"
	}
	n, ok := parsed(r, f, func(s string) (Size, flaw) { return parseWeight(s, general, zero) })
	if !ok {
		return fallback
	}
	r.warnOfPoint(f, n)
	return n
}

// warnOfPoint warns of a weight such as 10.000, which is n, and which many countries write for ten thousand.
func (r *reader) warnOfPoint(f field, n Size) {
	if number := leadingNumber.FindString(f.value.Value); thousandsPoint.MatchString(number) && n < 1000 {
		r.diags.Warnf(r.pos(f.value), "%s reads %s as %d, since a point starts a fraction; write the number without a point", f.key.path, number, n)
	}
}

// parseWeight reads an amount as parseAmount takes it, which must come to a positive whole number.
func parseWeight(s string, general, zero flaw) (Size, flaw) {
	amount, wrong := parseAmount(s, general)
	switch {
	case thousandsPoint.MatchString(s) && (wrong != "" || !amount.IsInt()):
		return 0, mayBeThousands
	case wrong != "":
		return 0, wrong
	case leadingZero.MatchString(s):
		return 0, mayBeOctal
	case amount.Sign() == 0:
		return 0, zero
	case exceeds(amount, int64(Unbounded-1)):
		return 0, ", which is too large; write a smaller number"
	case !amount.IsInt():
		whole := new(big.Int).Quo(amount.Num(), amount.Denom())
		return 0, flawf(", which is not a whole number; write one, such as %d", whole.Int64()+1)
	}
	return Size(amount.Num().Int64()), ""
}

// parseAmount reads a number with one of decimalUnits or binaryUnits, as in 64MB or 64Mi, or a
// count with one of weightNouns, as in 1M tokens.
func parseAmount(s string, general flaw) (*big.Rat, flaw) {
	if noun := weightNoun.FindString(s); noun != "" {
		return parseCount(strings.TrimSuffix(s, noun), general)
	}
	number, unit := cutNumber(s)
	factor := cmp.Or(decimalUnits[unit], binaryUnits[strings.ToLower(unit)])
	switch {
	case number == nil:
		return nil, general
	case factor != 0 && !bitUnit.MatchString(unit):
		return times(number, factor), ""
	case ambiguousUnit.MatchString(unit):
		digits, prefix := leadingNumber.FindString(s), strings.ToUpper(string([]rune(unit)[0]))
		decimalPrefix := strings.ReplaceAll(prefix, "K", "k")
		return nil, flawf(", whose unit has several meanings; write %s%sB for powers of 1000, or %s%siB for powers of 1024", digits, decimalPrefix, digits, prefix)
	}
	return nil, general
}

func isWeight(s string) bool {
	amount, _ := parseAmount(s, "")
	return amount != nil
}
