package detect

import (
	"fmt"

	"mrx/internal/job"
)

// refuseUnmarkedUTF16 fails if the input starts as ASCII text does in UTF-16
// without a byte order mark. Read as bytes, it would match no word and no name.
func (in *input) refuseUnmarkedUTF16(known job.Format) error {
	const evidence = 16
	if len(in.text) < evidence || known == job.Lines || in.reading.Format == job.Text || in.reading.ZeroEnded {
		return nil
	}
	for zeroAt, name := range [...]string{"utf-16be", "utf-16le"} {
		fits := true
		for i := range evidence {
			fits = fits && (in.text[i] == 0) == (i%2 == zeroAt)
		}
		if fits {
			return fmt.Errorf("every second byte is zero, as in UTF-16; give --encoding %s, or --format text for the bytes as they are", name)
		}
	}
	return nil
}
