package zstd

import (
	"mrx/internal/storage/decoding"
)

var errOffset = decoding.Damage("a match refers to before the start")

// window is a frame's latest output, in a ring.
type window struct {
	// buffer has Slack beyond limit.
	buffer []byte
	at     int // where output goes
	limit  int // of the current block's output
	// lap is where the output stood when it last went back to the start, or 0.
	lap    int
	size   int // the largest offset
	recent recentOffsets

	// Of the current block: its unused literals, and what turns each placeholder into an offset.
	literals   []byte
	correction [4]uint32
}

// execute appends a decoded block of at most most bytes, and returns them.
func (w *window) execute(b *block, most int) ([]byte, error) {
	start := w.at
	w.limit, w.literals = min(start+most, len(w.buffer)-Slack), b.literals
	for i, offset := range w.recent {
		w.correction[i] = offset - placeholders[i]
	}
	for rest := b.sequences; len(rest) > 0; {
		rest = rest[w.executeUsual(rest):]
		if len(rest) > 0 {
			if err := w.executeOne(rest[0]); err != nil {
				return nil, err
			}
			rest = rest[1:]
		}
	}
	if len(w.literals) > w.limit-w.at {
		return nil, errLongBlock
	}
	w.at += copy(w.buffer[w.at:], w.literals)
	for i, offset := range b.reader.recent {
		w.recent[i] = w.corrected(offset)
	}
	return w.buffer[start:w.at], nil
}

func (w *window) corrected(offset uint32) uint32 {
	if offset >= firstPlaceholder {
		return offset + w.correction[offset>>placeholderShift&3]
	}
	return offset
}

func (w *window) executeOne(s sequence) error {
	literals, length, offset := int(s.literals), int(s.length), int(w.corrected(s.offset))
	switch {
	case literals > len(w.literals):
		return errSequences
	case literals+length > w.limit-w.at:
		return errLongBlock
	case offset <= 0 || offset > min(w.size, w.lap+w.at+literals):
		return errOffset
	}
	w.at += copy(w.buffer[w.at:], w.literals[:literals])
	w.literals = w.literals[literals:]
	from, end := w.at-offset, w.at+length
	if from < 0 {
		w.at += copy(w.buffer[w.at:end], w.buffer[w.lap+from:w.lap])
		from = 0
	}
	for w.at < end {
		w.at += copy(w.buffer[w.at:end], w.buffer[from:w.at])
	}
	return nil
}

// executeUsualPortable executes the first sequences, and returns their number. It
// leaves to executeOne those that are faulty or rare.
func (w *window) executeUsualPortable(sequences []sequence) (n int) {
	const step = 16
	buffer, at, source, used := w.buffer, w.at, w.literals[:len(w.literals)+step], 0
	for ; n < len(sequences); n++ {
		s := &sequences[n]
		literals, length, offset := int(s.literals), int(s.length), int(s.offset)
		to := at + literals
		from := to - offset
		if from+length <= 0 {
			from += w.lap
		}
		if from < 0 || offset < step || offset > w.size || to+length > w.limit || used+literals > len(w.literals) {
			break
		}
		*(*[step]byte)(buffer[at:]) = [step]byte(source[used:])
		if literals > step {
			copy(buffer[at:to], source[used:])
		}
		for i := 0; i < length; i += step {
			*(*[step]byte)(buffer[to+i:]) = [step]byte(buffer[from+i:])
		}
		at, used = to+length, used+literals
	}
	w.at, w.literals = at, w.literals[used:]
	return n
}
