package detect

import (
	"fmt"

	"mrx/internal/job"
)

// RefuseUnmarkedUTF16 fails if the input starts as ASCII text does in UTF-16
// without a byte order mark. Read as bytes, it would match no word and no name.
func RefuseUnmarkedUTF16(head []byte, r job.Reading) error {
	const evidence = 16
	if len(head) < evidence || r.Format == job.Text || r.ZeroEnded {
		return nil
	}
	for zeroAt, name := range [...]string{"utf-16be", "utf-16le"} {
		fits := true
		for i := range evidence {
			fits = fits && (head[i] == 0) == (i%2 == zeroAt)
		}
		if fits {
			return fmt.Errorf("every second byte is zero, as in UTF-16; give --encoding %s, or --format text for the bytes as they are", name)
		}
	}
	return nil
}
