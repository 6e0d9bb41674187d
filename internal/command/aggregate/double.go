package aggregate

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// parseDouble reads what Java's Double.parseDouble does.
func parseDouble(text string) (float64, bool) {
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	switch unsigned := strings.TrimLeft(text, "+-"); {
	case unsigned == "NaN":
		return math.NaN(), len(text) <= len("-NaN")
	case unsigned == "Infinity":
	case unsigned == "" || strings.ContainsAny(unsigned, "_nN"):
		return 0, false
	case strings.IndexByte("dDfF", text[len(text)-1]) >= 0:
		text = text[:len(text)-1]
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil || errors.Is(err, strconv.ErrRange)
}

// appendDouble writes what Java's Double.toString does.
func appendDouble(dst []byte, x float64) []byte {
	withPoint := func(digits string) []byte {
		if strings.Contains(digits, ".") {
			return append(dst, digits...)
		}
		return append(append(dst, digits...), ".0"...)
	}
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		return withPoint(strconv.FormatFloat(x, 'f', -1, 64))
	}
	digits, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	exponent, _ := strconv.ParseInt(power, 10, 64) // FormatFloat wrote it
	return strconv.AppendInt(append(withPoint(digits), 'E'), exponent, 10)
}
