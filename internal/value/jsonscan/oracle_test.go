package jsonscan

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"mrx/internal/value/column"
)

var oraclePaths = []string{"a", "b", "a.b", "a[0]", "a[1].b", "[1]", "a_rather_long_key_name", "b.a.a"}

// lookUp finds a path with encoding/json, which also keeps the last of duplicate keys.
func lookUp(raw json.RawMessage, path string) value {
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' }) {
		var object map[string]json.RawMessage
		var array []json.RawMessage
		switch index := int(step[0] - '0'); {
		case json.Unmarshal(raw, &object) == nil && object[step] != nil && !strings.HasSuffix(step, "]"):
			raw = object[step]
		case json.Unmarshal(raw, &array) == nil && index < len(array):
			raw = array[index]
		default:
			return absent
		}
	}
	var s string
	if raw[0] == '"' && json.Unmarshal(raw, &s) == nil {
		return text(s)
	}
	var compacted bytes.Buffer
	_ = json.Compact(&compacted, raw)
	return literal(compacted.String())
}

func compareWithOracles(t *testing.T, h *harness, line string) {
	t.Helper()
	got, err := h.pick(line)
	if ok := Valid(line); ok != (err == nil) {
		t.Fatalf("%q: Valid says %v, Pick %v", line, ok, err)
	}
	for path := range Paths(line) {
		if err != nil {
			t.Fatalf("%q has the path %q, but Pick says %v", line, path, err)
		}
	}
	if err == errTooDeep {
		return
	}
	if json.Valid([]byte(line)) != (err == nil) {
		t.Fatalf("%q: encoding/json disagrees with %v", line, err)
	}
	if err != nil || !utf8.ValidString(line) {
		return
	}
	if err := fastjson.Validate(line); err != nil {
		t.Fatalf("%q: fastjson says %v", line, err)
	}
	for i, path := range oraclePaths {
		if want := lookUp([]byte(line), path); got[i] != want {
			t.Fatalf("%s of %q: got %v, want %v", path, line, got[i], want)
		}
		if got[i].tag == column.String {
			var back string
			if err := json.Unmarshal(AppendString(nil, got[i].text), &back); err != nil || back != got[i].text {
				t.Fatalf("%q quoted and read is %q, %v", got[i].text, back, err)
			}
		}
	}
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// randomShape is a JSON value with a question mark for each scalar.
func randomShape(r *rand.Rand, depth int) string {
	space := func() string { return oneOf(r, "", "", "", "", " ", "\t\r ") }
	kind := r.IntN(4 + 2*depth)
	if kind > 3 {
		return space() + "?" + space()
	}
	items := make([]string, r.IntN(5))
	for i := range items {
		if items[i] = randomShape(r, depth*2+1); kind > 0 {
			items[i] = space() + oneOf(r, `"a"`, `"a"`, `"b"`, `"\u0062"`, `""`, `"a_rather_long_key_name"`, `"a_rather_long_key_game"`) + space() + ":" + items[i]
		}
	}
	if kind > 0 {
		return "{" + strings.Join(items, ",") + space() + "}" + space()
	}
	return "[" + strings.Join(items, ",") + space() + "]"
}

func randomScalar(r *rand.Rand) string {
	switch r.IntN(4) {
	case 0:
		return oneOf(r, "true", "false", "null", "0", "-0", "0.5", "-12.25e-3", "1E9", "10.000000000000000001")
	case 1:
		return "1" + strings.Repeat("09", 20)[:r.IntN(40)]
	}
	s := `"`
	for range r.IntN(5) {
		s += oneOf(r, "x", "é", " ", ":", "}", "some plain text", `\"`, `\\`, `\n`, `\u00E9`, `\ud83d`, `\ude00`)
	}
	return s + `"`
}

func filled(r *rand.Rand, shape string) string {
	for strings.Contains(shape, "?") {
		shape = strings.Replace(shape, "?", randomScalar(r), 1)
	}
	return shape
}

// damaged changes, adds or removes one byte, or cuts the line short.
func damaged(r *rand.Rand, line string) string {
	const telling = "\"\\{}[]:, \t\x00\x1f\x7f\xa2\xdc\xb0/019.-+eEu"
	i, c := r.IntN(len(line)), telling[r.IntN(len(telling)):][:1]
	return line[:i] + oneOf(r, c+line[i+1:], c+line[i:], line[i+1:], "")
}

func TestAgainstOracles(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		h, shape := newHarness(t, false, oraclePaths...), randomShape(r, 0)
		for i := range 30 {
			line := shape
			if i%10 == 9 {
				line = randomShape(r, 0)
			}
			if line = filled(r, line); i > 3 && i%10 != 9 {
				line = damaged(r, line)
			}
			compareWithOracles(t, h, line)
		}
	}
}

func FuzzPick(f *testing.F) {
	f.Add(`{"a":{"b":"x\n"},"b":12.5,"c":"some longer text"}`, `{"a":{"b":null},"b":"\ud83d","c":1234567890123456789}`)
	f.Add(`[1, [true]]`, `[1, [false]] `)
	f.Fuzz(func(t *testing.T, first, second string) {
		h := newHarness(t, false, oraclePaths...)
		compareWithOracles(t, h, first)
		compareWithOracles(t, h, second)
	})
}
