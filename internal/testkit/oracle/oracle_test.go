package oracle

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestDrawsCoverTheLanguage(t *testing.T) {
	var spelled strings.Builder
	for seed := range uint64(1000) {
		c := Draw(seed, Tiny)
		spelled.WriteString(strings.Join(c.Args, " ") + " reads " + c.Format + "\n")
	}
	wanted := strings.Fields(`--where --key --map --sort-values --per-key --order --limit then --counter --skip-bad --rejects --by -u
		inner left full semi anti --join --right-on --as-of --parts --partition-by --compress --comment --skip-lines --bare --names wordcount uniq inverted-index
		words( split( matches( each( if( coalesce( num( text( natural( abs( floor( ceil( round( fixed( len( lower( upper( trim( concat(
		replace( substr( contains( starts( ends( match( time( bucket( strftime( line() file() offset() quantity( json( --missing --zone
		--encoding --escape --ragged --union --skip-footer .zip .lz4 lag( lead( row_number() rank() running( moving( total( *, --drop --rename
		field(- gsub( missing( least( greatest( sqrt( ln( pow(`)
	for _, want := range slices.Concat(wanted, []string{"--order input", "--to table", "--to json ", " in (", " not in ("},
		mapped(Reducers, func(name string) string { return " " + name + "(" }),
		mapped(Formats, func(name string) string { return "reads " + name + "\n" })) {
		if !strings.Contains(spelled.String(), want) {
			t.Errorf("no draw has %q", want)
		}
	}
}

func TestASeedAlwaysDrawsTheSame(t *testing.T) {
	for seed := range uint64(20) {
		if !reflect.DeepEqual(Draw(seed, Small), Draw(seed, Small)) {
			t.Errorf("seed %d draws two cases", seed)
		}
	}
}

// The answers here were worked out from the manual, to check the checker.
func TestReducers(t *testing.T) {
	x := expr{eval: reader(0)}
	rows := mapped([]string{"10", "NA", "2.50", "", "1e1", "2.50"}, func(s string) *row { return &row{values: []value{conventions{}.read(text(s))}} })
	for want, red := range map[string]reducer{
		"25":                  statistic("sum", x, ""),
		"6.25":                statistic("median", x, "0.5"),
		"4":                   statistic("quantile", x, "0.4"),
		"18.75":               statistic("variance", x, ""),
		"4.330127018922194":   statistic("stddev", x, ""),
		"2.50":                ofValues("mode", x),
		"2.50,10,1e1,NA":      ofValues("set", x),
		"10,NA,2.50,1e1,2.50": ofValues("list", x),
	} {
		if got := red.reduce(mapped(rows, red.sample)).text; got != want {
			t.Errorf("%s: got %s, want %s", red.source, got, want)
		}
	}
}

func TestOneOrder(t *testing.T) {
	values := mapped([]string{"", "b", "10", "NA", "9", "-1", "1e1"}, text)
	for desc, want := range map[bool]string{false: "-1,9,10,1e1,NA,b,", true: "10,1e1,9,-1,b,NA,"} {
		if got := joined(sortedStably(values, func(a, b value) int { return compare(a, b, desc) })).text; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
