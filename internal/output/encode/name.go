package encode

import (
	"path"
	"strings"
)

// Promise is a format that a name stands for, and mrx does not write.
type Promise struct {
	Extension string
	// Instead is the way out, in words.
	Instead string
	// Text says that programs take plain text under this name too, so that a
	// user may mean to give it that.
	Text bool
}

var promises = []struct {
	extensions string
	instead    string
	text       bool
}{
	{".bz2 .xz .lz4 .lzma .lz .lzo .br .snappy .sz .s2 .deflate .zlib .z .bgz", "name the output .gz or .zst", false},
	{".zip .tar .tgz .tbz .tbz2 .txz .tzst .7z .rar", "name the output .gz or .zst, or write a directory with --parts", false},
	{".xlsx .xlsm .xlsb .ods .numbers", "name the output .csv, which spreadsheets open", false},
	{".xls", "name the output .csv, which spreadsheets open", true},
	{".sqlite .sqlite3 .db .duckdb .mdb .accdb .dbf", "name the output .csv, which databases import", false},
	{".avro .orc .arrow .arrows .feather .h5 .hdf5 .npy .npz .pkl .pickle .rds .rdata .dta .sav .sas7bdat .bson .cbor .msgpack .pdf .docx .png .jpg .jpeg",
		"name the output .csv, .tsv, .jsonl or .json", false},
	{".xml .html .htm .yaml .yml .toml .geojson .svg", "name the output .csv, .tsv, .jsonl or .json", true},
}

// Extension returns the extension that gives a name's format, in lower case:
// the one before .gz or .zst, if it ends so.
func Extension(name string) string {
	name = strings.ToLower(path.Base(name))
	if CodecOfName(name) != Plain {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return path.Ext(name)
}

// Unkept returns the promise of a name, if it is one that mrx cannot keep.
func Unkept(name string) (Promise, bool) {
	extension := Extension(name)
	for _, p := range promises {
		for known := range strings.FieldsSeq(p.extensions) {
			if known == extension {
				return Promise{extension, p.instead, p.text}, true
			}
		}
	}
	return Promise{}, false
}

// DistinctNames returns the names of the columns for a format in which none may repeat.
func (s Style) DistinctNames() []string { return distinctNames(s.Names) }
