package cli

import (
	"strings"

	"mrx/internal/value/decimal"
	"mrx/internal/value/timestamp"
)

// valueFlags declares how numbers and times are read.
func (e *jobFlags) valueFlags(f *flagSet) {
	j := &e.Job
	oppositeFlags(f, &j.Mark, [2]decimal.Mark{decimal.Comma, decimal.Point}, [2]string{"decimal-comma", "decimal-point"},
		[2]string{"numbers are written as 1.204,50", "numbers are written as 1,204.50"})
	f.value("missing", "LIST", "the texts that are missing beside the empty one, in place of NA, null and the like", func(list string) error {
		j.Missing, j.MissingGiven = append(j.Missing, strings.Split(list, ",")...), true
		return nil
	})
	countFlag(f, &j.Year, 1000, 9999, "year", "the year in which a log starts whose times have none, as in syslog")
	zoneFlag(f, &j.Zone)
}

func zoneFlag(f *flagSet, name *string) {
	f.value("zone", "NAME", "the zone of times that have none and of printed ones, such as Europe/Paris; by default UTC", func(text string) error {
		*name = text
		_, err := timestamp.LoadZone(text)
		return err
	})
}
