package keyfield

import (
	"bytes"
	"math"
	"testing"

	"mrx/internal/job"
)

func parse(t *testing.T, options string) *Spec {
	t.Helper()
	spec, err := Parse(job.KeyFields{Options: options, Separator: "."})
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestPartsAreHadoops(t *testing.T) {
	for key, want := range map[string]int32{"": 1, "a": 128, "hello world": 1923188771, "é": -1017} {
		if got := HashPart(key, math.MaxInt32); got != uint32(want&math.MaxInt32) {
			t.Errorf("%q hashes to %d", key, got)
		}
	}
	for key, want := range map[string]uint32{"11.11.4.1": 2, "11.12.1.2": 3, "11.14.2.3": 5, "": 0} {
		if got := parse(t, "-k1,2").Part(key, 12); got != want {
			t.Errorf("%q goes to part %d", key, got)
		}
	}
}

func TestOrderIsHadoops(t *testing.T) {
	for options, ascending := range map[string][]string{
		"-n":            {"", "-10", "-9.5", "-9", "-0", "0.01", "007", "7", "7.05", "7.5", "10", "100000000000000000000"},
		"-k2,2nr -k1,1": {"z.10", "a.9", "b.9.1", "a.-1", "a", "b."},
		"-r -k 1.2,1.3": {"abb", "aba", "zab", "za", "z"},
		"-rn":           {"10", "9"},
	} {
		spec := parse(t, options)
		for i, key := range ascending[1:] {
			if bytes.Compare(spec.AppendOrder(nil, ascending[i]), spec.AppendOrder(nil, key)) >= 0 {
				t.Errorf("%s: %q is not before %q", options, ascending[i], key)
			}
		}
	}
	for _, options := range []string{"-k0", "-k1,x", "-k1.0"} {
		if _, err := Parse(job.KeyFields{Options: options}); err == nil {
			t.Errorf("%s was accepted", options)
		}
	}
}
