package oracle

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// units has those that a draw writes, and what each is worth.
var units = map[string]string{
	"%": "0.01", "ns": "1e-9", "us": "1e-6", "ms": "0.001", "s": "1", "m": "60", "min": "60", "h": "3600", "d": "86400",
	"B": "1", "k": "1000", "MB": "1e6", "G": "1e9", "KiB": "1024", "Mi": "1048576",
}

var (
	quantityTerms = regexp.MustCompile(`^(\d+(\.\d+)?[%a-zA-Z]+)+$`)
	quantityTerm  = regexp.MustCompile(`([\d.]+)(\D+)`)
)

// parseQuantity is nil unless s is a number with a unit, or several as in 1m30s.
func parseQuantity(s string) *big.Rat {
	if !quantityTerms.MatchString(s) {
		return nil
	}
	sum := new(big.Rat)
	for _, term := range quantityTerm.FindAllStringSubmatch(s, -1) {
		worth, known := units[term[2]]
		if !known {
			return nil
		}
		sum.Add(sum, new(big.Rat).Mul(parseNumber(term[1]), parseNumber(worth)))
	}
	return sum
}

func quantity(x expr) expr {
	return computed(call("quantity", x), func(r *row) value {
		v := x.eval(r)
		if n := parseQuantity(v.text); n != nil {
			return number(n)
		}
		return number(v.asNumber())
	})
}

// beyond stands for infinity: no drawn number comes near it.
var beyond, _ = new(big.Rat).SetString("1e2000")

// parseInfinity is nil for any other text.
func parseInfinity(s string) *big.Rat {
	switch {
	case !slices.Contains([]string{"inf", "infinity", "∞"}, strings.ToLower(strings.TrimLeft(s, "+-"))):
		return nil
	case s[0] == '-':
		return new(big.Rat).Neg(beyond)
	}
	return beyond
}

// asBound is asNumber where an infinity is allowed: in a comparison, or for a least and a greatest.
func (v value) asBound() *big.Rat {
	if v.rat == nil {
		if bound := parseInfinity(v.text); bound != nil {
			return bound
		}
	}
	return v.asNumber()
}
