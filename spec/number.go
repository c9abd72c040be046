package spec

import (
	"math/big"
	"regexp"
	"strings"
)

// numberSyntax is a number in a count, a weight, a rate, a duration or a percentage:
//
//   - digits, perhaps with _ between them, or in groups of three with a comma or a space: 1_000, 1,000
//   - then perhaps a fraction after a point, and a power of ten: 1.5, .5, 1e6
const numberSyntax = `\+?(?:(?:[1-9][0-9]{0,2}(?:(?:,[0-9]{3})+|(?: [0-9]{3})+)|[0-9]+(?:_[0-9]+)*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE]\+?[0-9]{1,2})?`

// maxNumberBytes keeps exact arithmetic cheap.
const maxNumberBytes = 64

var (
	leadingNumber   = regexp.MustCompile(`^` + numberSyntax)
	digitSeparators = strings.NewReplacer(",", "", "_", "", " ", "")

	// These have one meaning here and another elsewhere.
	leadingZero    = regexp.MustCompile(`^\+?0[0-9_]+$`)
	decimalComma   = regexp.MustCompile(`^0,[0-9]|[0-9],([0-9]{1,2}|[0-9]{4,})([^0-9]|$)`)
	thousandsPoint = regexp.MustCompile(`^[1-9][0-9]{0,2}(\.[0-9]{3})+$`)

	// doubtfulSeparator matches a comma before a large unit, as in 1,500s, or a point before a small one, as in 30.000 ms.
	doubtfulSeparator = regexp.MustCompile(`(?i)(^|[^0-9,.])[1-9][0-9]{0,2}(,[0-9]{3} ?([sdhw]|[kmgt]i?b?|(sec|min|hr|hour|day|week)\w*)\b|\.[0-9]{3}( ms| ?(milli|micro|nano)))`)
)

const (
	mayBeOctal     flaw = ", which YAML may read as octal; drop the leading zero"
	mayBeThousands flaw = ", whose point may group thousands or start a fraction; write the number without a point, or with fewer decimals"
	mayBeFraction  flaw = ", whose comma does not group thousands; write a fraction with a point"
	mayBeEither    flaw = ", whose separator may group thousands or start a fraction; write a whole number without one"
)

// cutNumber returns the number that starts s, or nil, and what follows it and any space.
func cutNumber(s string) (number *big.Rat, rest string) {
	digits := leadingNumber.FindString(s)
	if digits == "" || len(digits) > maxNumberBytes {
		return nil, s
	}
	number, _ = new(big.Rat).SetString(digitSeparators.Replace(digits)) // it takes all of numberSyntax, in base 10
	return number, strings.TrimPrefix(s[len(digits):], " ")
}

func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

func times(number *big.Rat, factor int64) *big.Rat {
	return new(big.Rat).Mul(number, big.NewRat(factor, 1))
}

func exceeds(number *big.Rat, limit int64) bool { return number.Cmp(big.NewRat(limit, 1)) > 0 }
