package hive

import (
	"slices"
	"strings"
	"testing"
)

func TestColumns(t *testing.T) {
	for file, want := range map[string][]Column{
		"a=1.csv":                         nil,
		"s3://b/t/y=2024/m=a%2Fb=c/f.csv": {{"m", "a/b=c"}, {"y", "2024"}},
		"y=1/../=2/f":                     nil,
		"rate=5%/a+b=c+d/f":               {{"a+b", "c+d"}, {"rate", "5%"}},
		"k=" + Missing + "/f":             {{"k", ""}},
	} {
		if got := Columns(file); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func FuzzEveryFolderReadsBack(f *testing.F) {
	for _, text := range []string{"", "a", "..", "../a", "_a", "a=b", "%41", "Köln", "\xff\x00\u202e", Missing} {
		f.Add(text+"k", text)
	}
	f.Fuzz(func(t *testing.T, name, value string) {
		if name == "" {
			return
		}
		spelled := string(AppendValue(nil, value))
		if IsPlain(value) && spelled != value {
			t.Errorf("%q is not plain", value)
		}
		for _, folder := range []string{Prefix(name) + spelled, Respell(Prefix(name) + spelled)} {
			if strings.ContainsAny(folder, "/\\:\x00") || strings.ContainsAny(folder[:1], "._") {
				t.Errorf("%q is not a visible folder", folder)
			}
			if got := Columns(folder + "/f"); !slices.Equal(got, []Column{{name, value}}) {
				t.Errorf("%q reads as %q, not %q=%q", folder, got, name, value)
			}
		}
	})
}
