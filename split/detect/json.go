package detect

import (
	"errors"
	"slices"
	"strings"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/jsonscan"
)

// framedJSON returns the layout of JSON that does not have one record on each
// line. It also reports found with an error, even ErrShortHead.
func (in *input) framedJSON(known job.Format) (l job.Layout, found bool, err error) {
	if in.reading.Format == job.JSON {
		known = job.JSON // even for a sort without --by
	}
	switch {
	case known == job.JSON && in.reading.RecordStart != "":
		return l, true, errors.New("--format json finds where records start by itself; leave out --record-start")
	case known == job.JSON:
	case known != "" && known != job.JSONL, in.reading.RecordStart != "", in.needs.MaxPosition > 0:
		return l, false, nil
	}
	start := in.jsonStart()
	framing, err := in.findFraming(in.text[start:], known)
	if err != nil || framing == job.OnePerLine {
		return l, err != nil, err
	}
	l, err = in.framedLayout(start, framing)
	return l, true, err
}

// jsonStart is the first byte that is neither white space nor in a comment.
func (in *input) jsonStart() int {
	for at := in.start; ; {
		at += jsonscan.SkipSpace(in.text[at:])
		line, _ := in.lineAt(at)
		if !in.isComment(line) && !strings.HasPrefix(line, "//") {
			return at
		}
		at += len(line)
	}
}

// findFraming returns OnePerLine also for what is not JSON at all.
func (in *input) findFraming(text string, known job.Format) (job.Framing, error) {
	switch {
	case known != job.JSON && strings.HasPrefix(text, "["):
		return in.arrayFraming(text, known == job.JSONL)
	case known != job.JSON:
		return in.valueFraming(text), nil
	case text == "" && !in.whole:
		return 0, ErrShortHead
	case strings.HasPrefix(text, "["):
		return job.Elements, nil
	}
	return job.Values, nil
}

// valueFraming goes by the first array or object that holds anything, since all
// other values take one line however they are printed.
func (in *input) valueFraming(text string) job.Framing {
	for range sampleRows {
		line, below, _ := strings.Cut(text, string(in.newline))
		n, short := jsonscan.ValidPrefix(text)
		after := strings.TrimSpace(line[min(n, len(line)):])
		switch nested := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "["); {
		case n > 0 && after == "" && (!nested || n == len("{}")):
			text = text[n+jsonscan.SkipSpace(text[n:]):]
			continue
		case !nested:
		case n > len(line), n > 0 && startsJSON(after):
			return job.Values
		case (short || strings.TrimSpace(line) == "{") && !isJSONLines(below, in.newline):
			return job.Values // the first of which is broken, or longer than the head
		}
		break
	}
	return job.OnePerLine
}

// isJSONLines reports whether text is blank or starts with a line that is a
// whole value, so that the unfinished line before it is just a bad record.
func isJSONLines(text string, newline byte) bool {
	line, _, _ := strings.Cut(text[jsonscan.SkipSpace(text):], string(newline))
	return line == "" || jsonscan.Valid(line)
}

// arrayFraming tells an array of records from JSON Lines whose records are
// arrays, and from a log whose lines start with a bracket. saidLines is set if
// a flag or the name says JSON Lines.
func (in *input) arrayFraming(text string, saidLines bool) (job.Framing, error) {
	// An empty array shows nothing, so the first one that holds something decides.
	first, err := jsonscan.Sequence{Elements: true}.Start(text, in.rest())
	indexed := slices.ContainsFunc(in.needs.Names, func(name string) bool { return strings.HasPrefix(name, "[") })
	switch {
	case errors.Is(err, jsonscan.ErrShort) && in.worthWaiting():
		return 0, ErrShortHead
	case err != nil:
		return framingIf(strings.TrimSpace(text) == "["), nil
	case first == len(text):
		return framingIf(!saidLines), nil
	}
	element, opening := text[first:], strings.LastIndexByte(text[:first], '[')
	text = text[opening:]
	line, below, ended := strings.Cut(text, string(in.newline))
	alone := opening == 0 && strings.TrimSpace(below) == ""
	ofObjects := element[0] == '{' && startsJSON(element)
	// Objects in arrays are records, unless the user has said otherwise.
	likely := ofObjects && !saidLines && !indexed

	arrays, end, short := leadingArrays(text, len(line))
	switch {
	case end > len(line), strings.TrimSpace(line) == "[":
		return job.Elements, nil
	case short && !ended && !likely && in.worthWaiting():
		return 0, ErrShortHead
	case short && alone:
		return framingIf(!indexed && (ofObjects || !saidLines)), nil
	case short:
		return framingIf(likely || !isJSONLines(below, in.newline)), nil
	case arrays == 0:
		// A broken array must be reported, not counted as one line of text.
		return framingIf(likely || alone && !saidLines && !indexed && startsList(element)), nil
	case strings.TrimSpace(line[end:]) != "":
		return framingIf(likely && alone), nil
	case arrays > 1 || likely:
		return job.Elements, nil
	case !alone || indexed && element[0] != '[' || saidLines && !ofObjects:
		return job.OnePerLine, nil
	case in.worthWaiting():
		return 0, ErrShortHead // to see whether more lines follow
	}
	return job.Elements, nil
}

// startsList reports whether s starts with a valid value and a comma.
func startsList(s string) bool {
	n, _ := jsonscan.ValidPrefix(s)
	return n > 0 && strings.HasPrefix(s[n:], ",")
}

func framingIf(elements bool) job.Framing {
	if elements {
		return job.Elements
	}
	return job.OnePerLine
}

// leadingArrays counts the valid arrays in a row that start within the first
// so many bytes. short says that text stops inside one more.
func leadingArrays(text string, within int) (count, end int, short bool) {
	for at := 0; at < within && text[at] == '['; at = end + jsonscan.SkipSpace(text[end:]) {
		n, short := jsonscan.ValidPrefix(text[at:])
		if n == 0 {
			return count, end, short
		}
		count, end = count+1, at+n
	}
	return count, end, false
}

func (in *input) rest() jsonscan.Rest {
	if in.whole {
		return jsonscan.Nothing
	}
	return jsonscan.Anything
}

// framedLayout is the layout of JSON that begins at start.
func (in *input) framedLayout(start int, framing job.Framing) (job.Layout, error) {
	picker, err := jsonscan.NewPicker(nil, false)
	if err != nil {
		return job.Layout{}, err
	}
	records := jsonscan.Sequence{Picker: picker, Elements: framing == job.Elements}
	first, err := records.Start(in.text[start:], in.rest())
	if errors.Is(err, jsonscan.ErrShort) {
		return job.Layout{}, ErrShortHead
	} else if err != nil {
		return job.Layout{}, err
	}
	l := in.layoutFrom(job.JSONL, start+first)
	l.Framing = framing
	if in.first != nil && in.first.Format == job.JSONL && len(in.first.Names) > 0 {
		l.Names, l.Paths = in.first.Names, in.first.Paths // which the job was planned for
	} else if !in.reading.EveryLine {
		lines := in.asJSONLines(records, in.text[l.Start:])
		l.Names, l.Paths, err = lines.findKeys(job.JSONL)
		in.refusal = lines.refusal
	}
	return l, err
}

// asJSONLines returns an input with the good records that lie whole in text.
func (in *input) asJSONLines(records jsonscan.Sequence, text string) *input {
	lines := &input{whole: in.whole, needs: in.needs, room: in.room, newline: '\n'}
	out := make([]byte, 0, len(text)+1)
	for text != "" {
		record, err := records.Read(text, in.rest(), 0, nil, nil)
		if err != nil {
			// No longer head would cure a fault, which the scan will report.
			lines.whole = !errors.Is(err, jsonscan.ErrShort)
			break
		}
		if record.Bad == nil {
			out = append(jsonscan.AppendCompact(out, text[:record.End]), '\n')
		}
		text = text[record.Next:]
	}
	lines.text = word.String(out)
	return lines
}
