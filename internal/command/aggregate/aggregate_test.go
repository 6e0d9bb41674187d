package aggregate

import "testing"

func TestResultsAreHadoops(t *testing.T) {
	for _, c := range []struct {
		function string
		values   []string
		want     string // empty for a failure
	}{
		{"longvaluesum", []string{"9223372036854775807", "+1"}, "-9223372036854775808"},
		{"LongValueMax", []string{"-5", "-3", "-4"}, "-3"},
		{"LongValueMin", []string{"5", "3", "4"}, "3"},
		{"LongValueSum", []string{" 1"}, ""},
		{"DoubleValueSum", []string{" 1 ", "2d"}, "3.0"},
		{"DoubleValueSum", []string{"1e7"}, "1.0E7"},
		{"DoubleValueSum", []string{"-.00025"}, "-2.5E-4"},
		{"DoubleValueSum", []string{"-Infinity"}, "-Infinity"},
		{"DoubleValueSum", []string{"inf"}, ""},
		{"StringValueMax", []string{"😀", "\uffee", "a"}, "\uffee"},
		{"StringValueMin", []string{"b", "ab", "abc"}, "ab"},
		{"UniqValueCount", []string{"", "", "a", "a", "b"}, "3"},
		{"ValueHistogram", []string{"a", "b", "b\t2"}, "2\t1\t3\t3\t2.0\t1.0"},
		{"Median", []string{"1"}, ""},
	} {
		var got string
		r := Reducer{Put: func(id, result string) error {
			got = id + "=" + result
			return nil
		}}
		var err error
		for i := 0; i < len(c.values) && err == nil; i++ {
			err = r.Add(c.function+":a:b", c.values[i])
		}
		if err == nil {
			err = r.Flush()
		}
		if (err != nil) != (c.want == "") || err == nil && got != "a:b="+c.want {
			t.Errorf("%s of %q gave %q, %v", c.function, c.values, got, err)
		}
	}
}
