package job

// FormatDef describes a format that users can name.
type FormatDef struct {
	Format Format
	Help   string
}

// InputFormats lists the values of --format, in the order in which help shows them.
func InputFormats() []FormatDef {
	return []FormatDef{
		{CSV, "rows as in RFC 4180; the separator (, ; tab or |) is found from the file, or given by --sep"},
		{TSV, "lines cut at tabs; a quote is an ordinary byte"},
		{JSONL, "one JSON value a line; fields go by path, as in req.bytes or tags[0]"},
		{JSON, "JSON values in any layout, and one record for each element of a top-level array; fields as in jsonl"},
		{Text, "lines cut at runs of blanks, as by awk, or into the named groups of --pattern"},
		{Access, "a web log, common or combined, with the fields ip user time method path protocol status bytes referer agent"},
		{Logfmt, "lines of key=value; fields go by key"},
		{Syslog, "RFC 3164 or 5424, with the fields time host app pid message"},
		{W3C, "a log of IIS or CloudFront, with the fields that its latest #Fields line names, as in field(\"sc-status\")"},
		{CRI, "a Kubernetes container's log, with the fields time stream message; partial lines are joined"},
		{Parquet, "typed columns; only those that the job names are read, and nested values go by path, as in req.ms"},
	}
}
