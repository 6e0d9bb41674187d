package expr

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"mrx/internal/base/hint"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// Function is a function or an operator of the language.
type Function struct {
	Name, Usage, Help string
	fewest, most      int // arguments
	build             builder
}

type builder func(*compiler, call) *term

// CheckCall fails if n calls something that is neither a function nor one of
// the reducers, or a function with the wrong number of arguments.
func CheckCall(n *Node, reducers []string) error {
	if n.Op != OpCall || slices.Contains(reducers, n.Func) {
		return nil
	}
	_, err := findFunction(Functions(), n, reducers)
	return err
}

func findFunction(functions []Function, n *Node, reducers []string) (Function, error) {
	if n.Func == editFunc {
		return Function{Name: editFunc, build: buildEdit}, nil
	}
	at := slices.IndexFunc(functions, func(f Function) bool { return f.Name == n.Func })
	if at < 0 {
		return Function{}, noFunction(n, reducers)
	}
	f := functions[at]
	if len(n.Args) < f.fewest || len(n.Args) > f.most {
		return f, n.Errorf("wrong number of arguments: write %s", f.Usage)
	}
	return f, nil
}

func noFunction(n *Node, reducers []string) error {
	names := slices.Concat(reducers, []string{"field", "line", "file", "offset"})
	for _, f := range Functions() {
		names = append(names, f.Name)
	}
	for _, pair := range elsewhere {
		if pair[0] == n.Func {
			return n.Errorf("there is no function %s; did you mean %q?", n.Func, pair[1])
		}
	}
	if before, _, _ := strings.Cut(n.Text, "("); strings.HasSuffix(before, " ") {
		return n.Errorf("there is no function %s; a column with brackets in its name is written field(%s)", clip(n.Func), hint.Value(n.Text))
	}
	if format, ok := timeParts[n.Func]; ok {
		return n.Errorf(`there is no function %s; strftime(t, %q) gives that part of a time, and bucket(t, "1mo") rounds one down`, n.Func, format)
	}
	return n.Errorf("there is no function %s%s", clip(n.Func), hint.DidYouMean(n.Func, names))
}

// Operators lists the operators, from the loosest to the tightest.
func Operators() []Function {
	return []Function{
		{"or", "a or b", "either is true; b is looked at only if a is false", 2, 2, junction(false)},
		{"and", "a and b", "both are true; b is looked at only if a is true", 2, 2, junction(true)},
		{"not", "not a", "a is false", 1, 1, buildNot},
		{"==", "a == b", "equal: by value with a number or a quoted date, by bytes with another string", 2, 2, comparison(equal)},
		{"!=", "a != b", "not equal; a missing value differs from another field, but not from a number", 2, 2, comparison(less | greater)},
		{"<", "a < b", "less", 2, 2, comparison(less)},
		{"<=", "a <= b", "less or equal", 2, 2, comparison(less | equal)},
		{">", "a > b", "greater", 2, 2, comparison(greater)},
		{">=", "a >= b", "greater or equal", 2, 2, comparison(greater | equal)},
		{"~", `s ~ "RE"`, "the regular expression matches somewhere in s", 2, 2, buildTilde},
		{"!~", `s !~ "RE"`, "the regular expression matches nowhere in s", 2, 2, buildTilde},
		{"in", "x in (a, b, ...)", "x equals one of the values", 2, math.MaxInt, membership(equal)},
		{"not in", "x not in (a, b, ...)", "x differs from them all", 2, math.MaxInt, membership(less | greater)},
		{"+", "a + b", "the exact sum; a time plus seconds is a time", 1, 2, buildSum},
		{"-", "a - b", "the exact difference; that of two times is in seconds", 1, 2, buildSum},
		{"*", "a * b", "the exact product", 2, 2, buildProduct},
		{"/", "a / b", "the quotient; missing if b is zero", 2, 2, buildQuotient},
		{"%", "a % b", "the remainder, with the sign of a; missing if b is zero", 2, 2, binary(decimal.Mod)},
	}
}

// Functions lists the functions, in the order in which help shows them.
func Functions() []Function {
	const many = math.MaxInt
	return []Function{
		{"if", "if(c, a, b)", "a where c is true, else b", 3, 3, buildIf},
		{"coalesce", "coalesce(a, b, ...)", "the first value that is not missing, else the last", 1, many, buildCoalesce},
		{"missing", "missing(x)", "x is empty, absent or a marker such as NA", 1, 1, buildMissing},
		{"typeof", "typeof(x)", "integer, decimal, time, boolean or text; missing if x is", 1, 1, buildTypeof},
		{"least", "least(a, b, ...)", "the least of the values that are not missing", 1, many, extremeOf(-1)},
		{"greatest", "greatest(a, b, ...)", "the greatest of them", 1, many, extremeOf(1)},

		{"num", "num(x)", "x as a number; missing if it is none", 1, 1, buildNum},
		{"quantity", "quantity(s)", "a number with a unit: 5% is 0.05, 18ms is 0.018 (seconds), 2KiB is 2048", 1, 1, buildQuantity},
		{"abs", "abs(x)", "x without its sign", 1, 1, unary(decimal.Num.Abs)},
		{"floor", "floor(x)", "the greatest whole number not above x", 1, 1, unary(decimal.Num.Floor)},
		{"ceil", "ceil(x)", "the least whole number not below x", 1, 1, unary(decimal.Num.Ceil)},
		{"sqrt", "sqrt(x)", "the square root; missing if x is negative", 1, 1, unary(decimal.Sqrt)},
		{"ln", "ln(x)", "the natural logarithm; missing unless x is above zero", 1, 1, unary(decimal.Ln)},
		{"pow", "pow(x, y)", "x to the power of y; exact if y is a small whole number", 2, 2, buildPow},
		{"round", "round(x[, digits])", "x rounded, half away from zero", 1, 2, buildRound},
		{"fixed", "fixed(x, digits)", "x rounded, as text with trailing zeros", 2, 2, buildFixed},

		{"text", "text(x)", "x as text that compares and orders by its bytes", 1, 1, retyping(column.Bytes)},
		{"natural", "natural(x)", "x in an order that puts chr2 before chr10", 1, 1, retyping(column.Natural)},
		{"len", "len(s)", "the number of characters", 1, 1, buildLen},
		{"lower", "lower(s)", "s in lower case", 1, 1, recasing('A', unicode.LowerCase)},
		{"upper", "upper(s)", "s in upper case", 1, 1, recasing('a', unicode.UpperCase)},
		{"trim", "trim(s)", "s without outer white space", 1, 1, mapText(trim)},
		{"concat", "concat(a, b, ...)", "the values joined as text", 1, many, buildConcat},
		{"replace", "replace(s, old, new)", "s with each old, taken literally, replaced by new", 3, 3, buildReplace},
		{"gsub", `gsub(s, "RE", with)`, "s with each match replaced by with, in which $1 or ${name} is a group and $$ is $", 3, 3, buildGsub},
		{"substr", "substr(s, from[, count])", "characters of s, counted from 1", 2, 3, buildSubstr},
		{"contains", "contains(s, part)", "s holds part", 2, 2, buildContains},
		{"starts", "starts(s, part)", "s starts with part", 2, 2, textTest(strings.HasPrefix)},
		{"ends", "ends(s, part)", "s ends with part", 2, 2, textTest(strings.HasSuffix)},
		{"match", `match(s, "RE")`, "the first group of the first match, or all of it without groups; else missing", 2, 2, buildMatch},
		{"urldecode", "urldecode(s)", "s with each %20 and the like decoded", 1, 1, mapText(urldecode)},
		{"param", `param(url, "q")`, "the decoded value of a parameter in the query; else missing", 2, 2, buildParam},
		{"cidr", `cidr(ip, "10.0.0.0/8")`, "the IPv4 or IPv6 address lies in the network", 2, 2, buildCIDR},
		{"json", "json(s).path", "s parsed as JSON, or the value at a path in it", 1, 2, buildJSON},

		{"time", `time(s[, "%d.%m.%Y"])`, "s as a time; forms with one reading need no format", 1, 2, buildTime},
		{"bucket", `bucket(t, "1h")`, "t rounded down to ms, s, m, h, d, w (from Monday), mo or y; or a number to a numeric width", 2, 2, buildBucket},
		{"strftime", `strftime(t, "%H")`, "t as text, in UTC or --zone", 2, 2, buildStrftime},

		{"words", "words(s)", "one row for each run of bytes between ASCII white space", 1, 1, buildWords},
		{"split", `split(s, ",")`, "one row for each piece between separators; none for empty text", 2, 2, buildSplit},
		{"matches", `matches(s, "RE")`, "one row for each match, or for its first group", 2, 2, buildMatches},
		{"each", "each(array)", "one row for each element of a JSON array", 1, 1, buildEach},
	}
}
