package agg

import "mrx/internal/lang/expr"

// Def describes a reducer. It must not be changed.
type Def struct {
	Name, Usage, Help string
	// Args are the forms in which the value arguments are wanted.
	Args []expr.Use
	// Optional says that the reducer has a meaning without any value.
	Optional bool
	// Param says that a constant follows the values.
	Param bool

	kind   kind
	family family
}

type kind uint8

const (
	kindCount kind = iota
	kindSum
	kindMin
	kindMax
	kindMean
	kindVariance
	kindStddev
	kindCorr
	kindMedian
	kindQuantile
	kindDistinct
	kindMode
	kindFirst
	kindLast
	kindList
	kindSet
	kindArgmax
	kindArgmin
)

var (
	anyValue   = []expr.Use{expr.AsIs}
	aNumber    = []expr.Use{expr.AsNumber}
	anAveraged = []expr.Use{expr.AsAveraged}
	anExtreme  = []expr.Use{expr.AsExtreme}
	valueAndBy = []expr.Use{expr.AsIs, expr.AsExtreme}
)

var defs = [...]Def{
	{kind: kindCount, family: counting, Name: "count", Usage: "count or count(x)", Args: []expr.Use{expr.AsCounted}, Optional: true, Help: "the number of records, or of values that are not missing"},
	{kind: kindSum, family: summing, Name: "sum", Usage: "sum(x)", Args: aNumber, Help: "the exact total"},
	{kind: kindMin, family: bounding, Name: "min", Usage: "min(x)", Args: anExtreme, Help: "the least number, time or ISO date; min(text(x)) goes by bytes"},
	{kind: kindMax, family: bounding, Name: "max", Usage: "max(x)", Args: anExtreme, Help: "the greatest number, time or ISO date; max(text(x)) goes by bytes"},
	{kind: kindMean, family: summing, Name: "mean", Usage: "mean(x)", Args: anAveraged, Help: "the average number or time, exact until it is printed"},
	{kind: kindVariance, family: spreading, Name: "variance", Usage: "variance(x)", Args: aNumber, Help: "the sample variance"},
	{kind: kindStddev, family: spreading, Name: "stddev", Usage: "stddev(x)", Args: aNumber, Help: "the sample standard deviation"},
	{kind: kindCorr, family: correlating, Name: "corr", Usage: "corr(x, y)", Args: []expr.Use{expr.AsNumber, expr.AsNumber}, Help: "Pearson's correlation, over the records that have both numbers"},
	{kind: kindMedian, Name: "median", Usage: "median(x)", Args: anAveraged, Help: "the middle number or time, or the mean of the middle two"},
	{kind: kindQuantile, Name: "quantile", Usage: "quantile(x, p)", Args: anAveraged, Param: true, Help: "the exact quantile for p from 0 to 1, interpolated linearly"},
	{kind: kindDistinct, Name: "distinct", Usage: "distinct(x)", Args: anyValue, Help: "the exact number of different values"},
	{kind: kindMode, Name: "mode", Usage: "mode(x)", Args: anyValue, Help: "the most frequent value; the least of those that tie"},
	{kind: kindFirst, family: picking, Name: "first", Usage: "first(x)", Args: anyValue, Help: "the first value that is not empty"},
	{kind: kindLast, family: picking, Name: "last", Usage: "last(x)", Args: anyValue, Help: "the last value that is not empty"},
	{kind: kindList, Name: "list", Usage: "list(x)", Args: anyValue, Help: "the values, joined by commas"},
	{kind: kindSet, Name: "set", Usage: "set(x)", Args: anyValue, Help: "the different values, in order, joined by commas"},
	{kind: kindArgmax, family: picking, Name: "argmax", Usage: "argmax(x, by)", Args: valueAndBy, Help: "x of the earliest record where by is greatest"},
	{kind: kindArgmin, family: picking, Name: "argmin", Usage: "argmin(x, by)", Args: valueAndBy, Help: "x of the earliest record where by is least"},
}

// Lookup finds a reducer by its name.
func Lookup(name string) (*Def, bool) {
	for i := range defs {
		if defs[i].Name == name {
			return &defs[i], true
		}
	}
	return nil, false
}

// Names lists the reducers, in the order in which help shows them.
func Names() []string {
	names := make([]string, len(defs))
	for i := range defs {
		names[i] = defs[i].Name
	}
	return names
}

// Ordered reports whether the result follows --sort-values.
func (d *Def) Ordered() bool { return d.kind == kindFirst || d.kind == kindLast || d.kind == kindList }

// Selects reports whether the result is one of the values of the first argument.
func (d *Def) Selects() bool {
	switch d.kind {
	case kindMin, kindMax, kindMode, kindFirst, kindLast, kindArgmax, kindArgmin:
		return true
	default:
		return false
	}
}

// SeesOrder reports whether the result depends on the order of a group's rows.
func (d *Def) SeesOrder() bool { return d.Ordered() || d.kind == kindArgmax || d.kind == kindArgmin }
