package oracle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Formats lists the ways in which a draw writes its input.
var Formats = strings.Fields("csv tsv jsonl text access logfmt pattern record-start")

const webLogTime = "02/Jan/2006:15:04:05 -0700"

// format writes records. It changes the cells that it cannot hold, and says
// what they read as.
type format struct {
	name, extension string
	flags           []string
	fields          []field
	// shown is the number of leading fields that make up a whole record.
	shown int
	sep   string // of a table
	// encode returns the parts of a record, which sep joins, and its fields' values.
	// A complete record lacks no key.
	encode func(cells []string, complete bool) (parts []string, values []value)
	broken []string // lines that do not fit
}

func (d dice) format(name string) format {
	f := format{name: name, extension: ".log", flags: []string{"--format", name}, fields: usualFields, shown: len(usualFields)}
	switch name {
	case "csv":
		return d.csv(oneOf(d, ",", ",", ",", ";", "|"), doubleQuotes)
	case "tsv":
		f.extension, f.sep = ".tsv", "\t"
		f.encode, f.broken = plainParts(strings.NewReplacer("\t", " ", "\n", " ", "\r", "").Replace), []string{"1\tshort"}
	case "jsonl":
		f.extension, f.encode, f.broken = ".jsonl", d.jsonl, []string{`{"id":1`, `{"id":1,"user":"x",}`, `{"id":01}`, "nonsense"}
		f.fields = jsonFields
		f.shown++
	case "text", "record-start":
		f.flags, f.fields, f.shown, f.encode = []string{"--format", "text"}, usualFields[:9], 0, d.blanks(name == "record-start")
		if name == "record-start" {
			f.flags = append(f.flags, "--record-start", `^\d+\s`)
		}
	case "logfmt":
		f.encode = d.logfmt
	case "pattern":
		groups := mapped(f.fields, func(f field) string { return "(?P<" + f.name + ">[^@]*)" })
		f.flags, f.broken = []string{"--pattern", "^" + strings.Join(groups, "@") + "$"}, []string{"1@short", "nonsense"}
		f.encode = func(cells []string, _ bool) ([]string, []value) {
			cells = mapped(cells, oneLine)
			return []string{strings.Join(cells, "@")}, mapped(cells, text)
		}
	case "access":
		f.encode, f.shown, f.broken = d.access, 10, []string{"nonsense", `10.0.0.1 - - [never`}
		f.fields = []field{
			{"ip", opaqueRole}, {"user", wordRole}, {"time", timeRole}, {"method", wordRole}, {"path", wordRole},
			{"protocol", opaqueRole}, {"status", amountRole}, {"bytes", amountRole}, {"referer", listRole}, {"agent", sentenceRole},
		}
	}
	return f
}

var (
	oneLine         = strings.NewReplacer("\n", " ", "\r", "").Replace
	withoutControls = strings.NewReplacer("\x01", "", "\r", "").Replace
)

func plainParts(clean func(string) string) func([]string, bool) ([]string, []value) {
	return func(cells []string, _ bool) ([]string, []value) {
		cells = mapped(cells, clean)
		return cells, mapped(cells, text)
	}
}

func doubleQuotes(cell string) string { return strings.ReplaceAll(cell, `"`, `""`) }

func needsQuotes(cell, sep string) bool {
	return strings.Contains(cell, sep[:1]) || strings.ContainsAny(cell, "\"\r\n")
}

// csv takes how a cell is written between quotes.
func (d dice) csv(sep string, escape func(string) string) format {
	needless := oneOf(d, 1, 10, 1<<30, 1<<30)
	quote := func(cell string) string {
		if escaped := escape(cell); escaped != cell || needsQuotes(cell, sep) || d.oneIn(needless) {
			return `"` + escaped + `"`
		}
		return cell
	}
	return format{
		name: "csv", extension: ".csv", flags: []string{"--format", "csv"}, fields: usualFields, shown: len(usualFields), sep: sep,
		encode: func(cells []string, _ bool) ([]string, []value) { return mapped(cells, quote), mapped(cells, text) },
		broken: []string{"1" + sep + "short", "2" + strings.Repeat(sep+"\"wi\nde\"", 12)},
	}
}

// blanks leaves the note outside the fields, and with continued lets it run over lines.
func (d dice) blanks(continued bool) func([]string, bool) ([]string, []value) {
	return func(cells []string, _ bool) ([]string, []value) {
		note := cells[9]
		if !continued {
			note = oneLine(note)
		}
		cells = mapped(cells[:9], func(cell string) string { return cmp.Or(strings.ReplaceAll(cell, " ", "T"), "NA") })
		return []string{strings.Join(cells, oneOf(d, " ", " ", "\t", "  ")) + " " + note}, mapped(cells, text)
	}
}

func (d dice) logfmt(cells []string, complete bool) (_ []string, values []value) {
	var pairs []string
	for i, cell := range mapped(cells, withoutControls) {
		if values = append(values, text(cell)); cell == "" && !complete && d.oneIn(2) {
			values[i] = absent
			continue
		}
		if strings.ContainsAny(cell, " \t\n\"\\") || d.oneIn(10) {
			cell = strconv.Quote(cell)
		}
		pairs = append(pairs, usualFields[i].name+"="+cell)
	}
	return []string{strings.Join(pairs, " ")}, values
}

func (d dice) access(cells []string, _ bool) ([]string, []value) {
	at, _ := conventions{}.parseDate(cmp.Or(cells[6], "2024-01-01"))
	agent := strings.Map(func(c rune) rune {
		if c < ' ' || c == '"' || c == '\\' {
			return -1
		}
		return c
	}, cells[9])
	f := []string{
		fmt.Sprintf("10.0.%d.%d", d.IntN(2), d.IntN(20)), cmp.Or(cells[1], "nobody"), at.Format(webLogTime), oneOf(d, "GET", "POST"),
		"/p/" + cells[1] + oneOf(d, "", "?q=a"), "HTTP/1.1", oneOf(d, "200", "404", "503"), oneOf(d, "-", cells[0], cells[0]), cells[7], agent,
	}
	line := fmt.Sprintf(`%s - %s [%s] "%s %s %s" %s %s "%s" "%s"`, f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9])
	return []string{line}, mapped(f, text)
}

var jsonFields = append(usualFields[:7:7],
	field{"tags", arrayRole}, usualFields[8], usualFields[9], field{"req", opaqueRole}, field{"req.size", amountRole}, field{"tags[0]", codeRole})

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)

func jsonString(s string) string {
	if !strings.ContainsFunc(s, func(c rune) bool { return c < ' ' || c == '"' || c == '\\' }) {
		return `"` + s + `"`
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}

func jsonOf(v value) string {
	switch v.kind {
	case absentKind:
		return "null"
	case literalKind, numberKind, quotientKind:
		return v.text
	default:
		return jsonString(v.text)
	}
}

func (d dice) jsonl(cells []string, complete bool) (_ []string, values []value) {
	for i, cell := range cells {
		f, v := usualFields[i], text(cell)
		switch {
		case f.role == listRole:
			items := mapped(strings.Split(cell, ";"), jsonString)
			v = literal("[" + strings.Join(oneOf(d, items, items, append(items, "7", `"7"`), []string{"null", "1.50"}), ",") + "]")
			if cell == "" && !complete {
				v = oneOf(d, literal("[]"), absent)
			}
		case cell == "" && !complete && f.role != wordRole && f.role != sentenceRole:
			v = oneOf(d, v, absent, literal("null"))
		case cell == "" && !complete:
			v = oneOf(d, v, absent)
		case (jsonNumber.MatchString(cell) || cell == "true") && !d.oneIn(8):
			v = literal(cell)
		}
		values = append(values, v)
	}
	size := literal(strconv.Itoa(d.IntN(5000)))
	values = append(values, literal(`{"id":0,"size":`+size.text+`}`))
	var members []string
	for i, v := range values {
		if name := jsonFields[i].name; v.kind != absentKind {
			members = append(members, `"`+name+`":`+jsonOf(v))
		}
	}
	if !complete && d.oneIn(10) {
		d.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	}
	line := "{" + strings.Join(members, oneOf(d, ",", ",", ", ")) + "}"
	return []string{line}, append(values, size, append(elements(values[7]), absent)[0])
}

func elements(array value) []value {
	var items []json.RawMessage
	if array.kind != absentKind && json.Unmarshal([]byte(array.text), &items) != nil {
		panic(discarded{})
	}
	return mapped(items, func(item json.RawMessage) value {
		var s string
		if item[0] == '"' && json.Unmarshal(item, &s) == nil {
			return text(s)
		}
		return literal(string(item))
	})
}
