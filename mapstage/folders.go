package mapstage

import (
	"fmt"

	"mrx/internal/base/hint"
	"mrx/internal/lang/expr"
	"mrx/internal/value/column"
	"mrx/internal/value/hive"
)

// addFolders adds to the key each row's values as its folders spell them, with slashes
// between. So rows have one key just if they have one folder, whatever their types.
func (k *keyer) addFolders(rows *expr.Rows) error {
	k.folders = column.Resize(k.folders, len(k.Stage.Folders))
	for level, folder := range k.Stage.Folders {
		if level > 0 {
			k.slashes = repeat(k.slashes, "/", rows.Len)
			k.pieces = append(k.pieces, k.slashes)
		}
		v, room := rows.Columns[folder.Output], hive.LongestName-len(hive.Prefix(folder.Column))
		spelled := column.Resize(k.folders[level], rows.Len)
		for row := range spelled {
			value := k.printed(v, row)
			spelled[row] = value
			if len(value) <= room && !hive.IsPlain(value) {
				spelled[row] = k.arena.Keep(hive.AppendValue(k.arena.Tail(3*len(value)+len(hive.Missing)), value))
			}
			if len(spelled[row]) > room {
				return fmt.Errorf("--partition-by: %s=%s is too long for the name of a folder, which has at most %d bytes; "+
					"partition by less of it, or add --parts N", folder.Column, hint.Value(value), hive.LongestName)
			}
		}
		k.folders[level], k.pieces = spelled, append(k.pieces, spelled)
	}
	return nil
}

// printed is a value as a table's cell has it.
func (k *keyer) printed(v *column.Vector, row int) string {
	const usualNumber = 48
	switch {
	case v.IsEmpty(row):
		return ""
	case !v.Type.Numeric():
		return v.Text[row]
	}
	text, _ := v.AppendPrinted(k.arena.Tail(usualNumber), row, k.Plan.Style.Zone)
	return k.arena.Keep(text)
}
