package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	"mrx/internal/base/word"
	"mrx/internal/job"
	"mrx/internal/value/column"
	"mrx/internal/value/decimal"
)

// A column that was read as integers, short decimals or doubles needs no survey. So its values
// go into the buffer as they will be stored, and are not converted when it is flushed.

// takesWords reports whether addWords suits values that were read with the given type.
func takesWords(read job.ColumnType, v *column.Vector) bool {
	return StoresAsWord(read) && (v.Type == column.Number || v.Type == column.Mixed) || isDouble(read) && v.Type == column.Number
}

func isDouble(t job.ColumnType) bool { return t.Kind == job.KindFloat && t.Bits == 64 }

// StoresAsWord reports whether a column that was read with the type may come as numbers or as their text alike.
func StoresAsWord(read job.ColumnType) bool {
	return read.Kind == job.KindInteger && !read.Unsigned || read.Kind == job.KindDecimal && read.Precision <= digits64
}

func (e *Encoder) addWords(b *buffer, leaf *node, v *column.Vector) error {
	nums := v.Num
	if v.Type == column.Mixed {
		var err error
		if nums, err = e.parseAll(leaf, v); err != nil {
			return err
		}
	}
	width, want, double := storageOf(leaf.typ).Width, leaf.typ.Scale, isDouble(leaf.typ)
	b.form, b.entries.width = words, width
	e.words = column.Resize(e.words, len(nums)*width+8)
	data, end := e.words, 0
	for i := range nums {
		coef, scale, fits := nums[i].Small()
		if !fits || scale != want || double {
			if nums[i].Missing() {
				e.takeWords(b, data[:end])
				b.addNull()
				end = 0
				continue
			}
			if double {
				coef, fits = int64(math.Float64bits(toFloat(nums[i], 64))), true
			} else {
				coef, fits = scaled(nums[i].Settle(), want)
			}
		}
		if !fits || width == 4 && coef != int64(int32(coef)) {
			return misfit(leaf, nums[i].String())
		}
		binary.LittleEndian.PutUint64(data[end:], uint64(coef))
		end += width
	}
	e.takeWords(b, data[:end])
	return nil
}

// parseAll returns the numbers that v spells, in which null is missing.
func (e *Encoder) parseAll(leaf *node, v *column.Vector) ([]decimal.Num, error) {
	e.nums = column.Resize(e.nums, len(v.Text))
	for row := 0; row < len(v.Text); row++ {
		if row += decimal.ParseRun(e.nums[row:], v.Text[row:], decimal.Point); row == len(v.Text) {
			break
		}
		text := v.Text[row]
		if text == "" || isNull(text, v.Tag(row)) {
			e.nums[row] = decimal.Num{}
			continue
		}
		if e.nums[row] = parseNumber(text, decimal.Point); e.nums[row].Missing() {
			return nil, misfit(leaf, text)
		}
	}
	return e.nums, nil
}

// takeWords appends the values that lie side by side in data.
func (e *Encoder) takeWords(b *buffer, data []byte) {
	width := b.entries.width
	count := len(data) / width
	if b.reconsider(); !b.unshared {
		e.texts = column.Resize(e.texts, count)
		for i := range e.texts {
			e.texts[i] = word.String(data[i*width:][:width])
		}
		b.add(e.texts, false)
		return
	}
	first, at := int32(b.entries.len()), len(b.codes)
	b.codes = slices.Grow(b.codes, count)[:at+count]
	for i, codes := 0, b.codes[at:]; i < len(codes); i++ {
		codes[i] = first + int32(i)
	}
	b.entries.data = append(b.entries.data, data...)
	b.textSize += count * (4 + width)
}
