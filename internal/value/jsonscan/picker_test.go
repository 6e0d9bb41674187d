package jsonscan

import (
	"slices"
	"strings"
	"testing"

	"mrx/internal/value/column"
)

type value struct {
	text string
	tag  column.Tag
}

var absent = value{"", column.Absent}

func text(s string) value    { return value{s, column.String} }
func literal(s string) value { return value{s, column.Literal} }

// harness is a Picker with one row to pick into.
type harness struct {
	*Picker
	into  []*column.Vector
	arena column.Arena
}

func newHarness(t testing.TB, complete bool, paths ...string) *harness {
	t.Helper()
	picker, err := NewPicker(paths, complete)
	if err != nil {
		t.Fatal(err)
	}
	h := &harness{Picker: picker}
	for range paths {
		h.into = append(h.into, &column.Vector{Text: make([]string, 1), Tags: make([]column.Tag, 1)})
	}
	return h
}

func (h *harness) pick(line string) (values []value, err error) {
	if err := h.Pick([]byte(line), 0, h.into, &h.arena); err != nil {
		return nil, err
	}
	for _, v := range h.into {
		values = append(values, value{v.Text[0], v.Tags[0]})
	}
	return values, nil
}

func TestPick(t *testing.T) {
	for _, c := range []struct {
		line, paths string
		want        []value
	}{
		{`{"a":42,"b":"42","c":null,"d":1.50E+3}`, "a|b|c|d|e|a", []value{literal("42"), text("42"), literal("null"), literal("1.50E+3"), absent, literal("42")}},
		{` { "a" : { "b" : [ 1 , " x " ] } } `, "a|a.b|a.b[1]|a.b[2]", []value{literal(`{"b":[1," x "]}`), literal(`[1," x "]`), text(" x "), absent}},
		{`{"\u0061":"\"\\\/\b\f\n\r\t\u00e9\u0000"}`, "a", []value{text("\"\\/\b\f\n\r\té\x00")}},
		{`["\ud83d\ude00","\ud83d","\ude00\ud83d\u0041","\ud83d\ud83d\ude00"]`, "[0]|[1]|[2]|[3]", []value{text("😀"), text("\ufffd"), text("\ufffd\ufffdA"), text("\ufffd😀")}},
		{"{\"a\":\"\xff\\n\xc3\"}", "a", []value{text("\xff\n\xc3")}},
		{`{"a":1,"a":2}`, "a", []value{literal("2")}},
		{`{"a":{"b":{"c":1}},"a":{"d":2}}`, "a.b.c|a.d", []value{absent, literal("2")}},
		{`{"a.b":1,"a":{"b":2,"c.d":3},"x y":4,"t[0]":5,"":6,"u[x]":7}`, "a.b|a.c.d|x y|t[0]||u[x]", []value{literal("1"), literal("3"), literal("4"), literal("5"), literal("6"), literal("7")}},
		{`{"a.b.c.d.e.f.g.h.i.j":1,"k":[[[[[[[[[2]]]]]]]]]}`, "a.b.c.d.e.f.g.h.i.j|k[0][0][0][0][0][0][0][0][0]", []value{literal("1"), literal("2")}},
		{`{"a":{"0":1},"b":[1]}`, "a[0]|b.0", []value{absent, absent}},
		{`{"long_name_1":1,"long_name_2":2}`, "long_name_2|long_name_3", []value{literal("2"), absent}},
		{`{"j":1,"a":2}`, "a|b|c|d|e|f|g|h|j", []value{literal("2"), absent, absent, absent, absent, absent, absent, absent, literal("1")}},
		{`"a"`, "a", []value{absent}},
	} {
		h := newHarness(t, false, strings.Split(c.paths, "|")...)
		for _, way := range []string{"scanned", "matched"} {
			if got, err := h.pick(c.line); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("%s, %s: got %v, %v; want %v", c.line, way, got, err, c.want)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	deep := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	h := newHarness(t, true, "a", "b.c")
	for _, line := range []string{`{"a":1}`, `{}`, `{"a":{"b":1}}`, `{"b.c":` + deep(MaxDepth-1) + `}`} {
		if _, err := h.pick(line); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
	for line, want := range map[string]string{
		``:                 "ends before",
		`{"a":"x`:          "ends before",
		`{"a":01}`:         `byte 7: "1}"`,
		`{"a":NaN}`:        `byte 6: "NaN}"`,
		`{"a":"\x"}`:       "byte 7",
		`{"a":1}{"a":1}`:   "byte 8",
		`{"a":1,"b":2}`:    `the key "b"`,
		`[1]`:              "not an object",
		deep(MaxDepth + 1): "more than 300 deep",
	} {
		if _, err := h.pick(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", line, err, want)
		}
	}
}

func TestPaths(t *testing.T) {
	var keys, paths []string
	for path, isKey := range Paths(` {"b":1, "\u0061":{"c":[{"d":1},{"e":2}]}, "b":[]} `) {
		if paths = append(paths, path); isKey {
			keys = append(keys, path)
		}
	}
	if !slices.Equal(keys, []string{"b", "a", "b"}) || !slices.Equal(paths, []string{"b", "a", "a.c", "a.c[0]", "a.c[0].d", "b"}) {
		t.Errorf("got %q, %q", keys, paths)
	}
}

func TestElements(t *testing.T) {
	for array, want := range map[string][]value{
		` [ 1, "a\n", [ 2 ], null ] `: {literal("1"), text("a\n"), literal("[2]"), literal("null")},
		`[]`:                          nil,
		`[1,`:                         nil,
		`{"a":1}`:                     nil,
		``:                            nil,
	} {
		var got []value
		for s, tag := range Elements(array, new(column.Arena)) {
			got = append(got, value{s, tag})
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", array, got, want)
		}
	}
}

func TestAppendString(t *testing.T) {
	const want = `>"a\"\\\n\t\r\b\f\u0000\u001f/<é` + "\x7f\xff\""
	if got := AppendString([]byte(">"), "a\"\\\n\t\r\b\f\x00\x1f/<é\x7f\xff"); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIsPlainASCII(t *testing.T) {
	for n := range 20 {
		if !IsPlainASCII(strings.Repeat(" ", n)) {
			t.Errorf("%d spaces are not plain", n)
		}
		for i := range n {
			for c := range 256 {
				s := []byte(strings.Repeat("!", n))
				s[i] = byte(c)
				if got, want := IsPlainASCII(string(s)), c >= ' ' && c < 0x80 && c != '"' && c != '\\'; got != want {
					t.Fatalf("%q: got %v", s, got)
				}
			}
		}
	}
}
