package cli

import "mrx/internal/storage/unpack"

func encodingFlag(f *flagSet, name *string) {
	f.value("encoding", "NAME", "the input's, such as latin1, windows-1252 or shift_jis; the output is UTF-8", func(text string) error {
		*name = text
		return unpack.CheckEncoding(text)
	})
}
