package cli

func encodingFlag(f *flagSet, name *string) {
	f.text(name, "encoding", "NAME", "the input's, such as latin1, windows-1252 or shift_jis; the output is UTF-8")
}
