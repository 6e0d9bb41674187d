package mapstage

import (
	"encoding/binary"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/spill"
)

// addRecords adds whole records in the stage's raw form. The pieces hold their
// keys, but for what GNU sort compares.
func (k *keyer) addRecords(records []string) error {
	if len(records) == 0 {
		return nil
	}
	if k.mappedInput != nil && k.Stage.Raw == plan.RawWhole {
		n, err := k.buffer.borrow(k.mappedInput, records)
		if records = records[n:]; err != nil || len(records) == 0 {
			return err
		}
	}
	plain := k.countPlain(records)
	if plain == len(records) {
		k.pieces = append(k.pieces, k.lineKeys)
	} else if k.order != nil {
		k.addLineKeys(records)
	}
	if plain > 0 && plain < len(records) {
		records = k.omitPlain(records)
	}
	k.keyLens = sumLengths(k.keyLens, len(records), k.pieces)

	// One record that cannot be borrowed may be the first of many, which would each end a run.
	if k.mappedInput != nil && (plain > 0 || k.Stage.Raw == plan.RawWhole || !k.findPlaces(records)) {
		k.mappedInput = nil
		if err := k.buffer.endMappedInput(); err != nil {
			return err
		}
	}
	switch last := len(k.pieces) - 1; {
	case plain == len(records):
	case k.Stage.Raw == plan.RawWhole:
		k.pieces[last] = records
	case k.Stage.Raw == plan.RawTail:
		if k.mappedInput == nil {
			k.findFronts(records)
		}
		k.pieces = append(k.pieces[:last], records, k.tails)
	case k.Stage.Raw == plan.RawInverted:
		k.findFronts(records)
		k.lineEnds = column.Resize(k.lineEnds, len(records))
		for row, record := range records {
			k.lineEnds[row] = record[max(len(record), 1)-1:]
		}
		k.pieces = append(k.pieces, k.tails, k.lineEnds)
	case k.mappedInput != nil:
		k.pieces = append(k.pieces, k.tails)
	default:
		k.pieces = append(k.pieces, records)
	}
	return k.buffer.addSized(k.keyLens, k.pieces)
}

// countPlain is the number of records that can be printed from their keys.
func (k *keyer) countPlain(records []string) (n int) {
	if k.order == nil || k.Stage.Lines.Format != job.Lines || len(k.pieces) > 0 {
		return 0
	}
	plain := k.order.PlainLines()
	for row := range plain {
		plain[row] = plain[row] && records[row][len(records[row])-1] == k.order.LineEnd()
		if plain[row] {
			n++
		}
	}
	return n
}

// omitPlain empties the last resorts of plain lines, and returns the records with theirs empty too.
func (k *keyer) omitPlain(records []string) []string {
	k.texts = append(k.texts[:0], records...)
	for row, plain := range k.order.PlainLines() {
		if plain {
			k.texts[row] = ""
			for _, lastResort := range k.pieces[1:] {
				lastResort[row] = ""
			}
		}
	}
	return k.texts
}

// frontLen is the length of a key without the record's own text.
func (k *keyer) frontLen(row int) int {
	if k.Stage.Raw == plan.RawTail || k.Stage.Raw == plan.RawInverted {
		return int(k.keyLens[row]) - len(k.pieces[len(k.pieces)-1][row])
	}
	return int(k.keyLens[row])
}

// findFronts makes the tails of plan.RawTail and plan.RawInverted.
func (k *keyer) findFronts(records []string) {
	const size = spill.TailSize
	k.tails, k.tailBytes = column.Resize(k.tails, len(records)), column.Resize(k.tailBytes, size*len(records))
	for row, record := range records {
		tail := k.tailBytes[size*row:][:min(size, size*len(record))]
		binary.LittleEndian.PutUint32(tail[:size], uint32(k.frontLen(row)))
		k.tails[row] = word.String(tail)
	}
}

// findPlaces makes tails that say where the records lie in the mapped input, or reports that some do not.
func (k *keyer) findPlaces(records []string) bool {
	const size = spill.PlaceSize
	k.tails, k.tailBytes = column.Resize(k.tails, len(records)), column.Resize(k.tailBytes, size*len(records))
	var first, last spill.Place
	for row, record := range records {
		place, ok := k.mappedInput.Find(record, k.frontLen(row))
		if !ok {
			return false
		}
		tail := k.tailBytes[size*row:][:size]
		binary.LittleEndian.PutUint64(tail, uint64(place))
		k.tails[row], last = word.String(tail), place
		if row == 0 {
			first = place
		}
	}
	k.buffer.useMappedInput(k.mappedInput, first.Offset(), last.Offset()+last.Length())
	return true
}
