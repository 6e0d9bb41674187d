package bench

import (
	"fmt"
	"math"
	"strings"

	"mrx/internal/base/hint"
	"mrx/internal/value/decimal"
)

// ParseRows reads a number of records, such as 1000000 or 1e6, or the size of
// the data in decimal bytes, such as 10GB. A bare 10G could be either, and is
// refused.
func ParseRows(text string) (uint64, error) {
	digits, unit := cutUnit(strings.ToUpper(text))
	n, status := decimal.Parse(digits, decimal.Unknown)
	if status != decimal.OK || n.Sign() < 0 || strings.Trim(digits, "0123456789.E+") != "" {
		return 0, fmt.Errorf("%s is neither a number of records, such as 1000000 or 1e6, nor a size in decimal bytes, such as 10GB", hint.Value(text))
	}
	n = decimal.Mul(n, unit)
	if decimal.Cmp(n, decimal.Int(math.MaxInt64/RecordSize)) > 0 {
		return 0, fmt.Errorf("%s is more records than a file can hold", hint.Value(text))
	}
	rows, _ := n.Floor().Int64()
	if decimal.Cmp(n, decimal.Int(rows)) != 0 {
		return 0, fmt.Errorf("%s is not a whole number of %d-byte records", hint.Value(text), RecordSize)
	}
	return uint64(rows), nil
}

// cutUnit splits off a unit of size, and returns the records in one of it.
func cutUnit(text string) (digits string, records decimal.Num) {
	bytes := int64(1000)
	for _, unit := range []string{"KB", "MB", "GB", "TB", "PB"} {
		if digits, ok := strings.CutSuffix(text, unit); ok {
			return strings.TrimSpace(digits), decimal.Int(bytes / RecordSize)
		}
		bytes *= 1000
	}
	if digits, ok := strings.CutSuffix(text, "B"); ok {
		return strings.TrimSpace(digits), decimal.New(1, 2)
	}
	return text, decimal.Int(1)
}
