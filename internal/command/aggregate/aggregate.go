// Package aggregate is Hadoop Streaming's `-reducer aggregate`. It reads pairs
// such as LongValueSum:id and 5 in key order, and needs no memory for a hot key.
package aggregate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mrx/internal/base/hint"
	"mrx/internal/base/word"
	"mrx/internal/command/keyfield"
)

type function int

const (
	longSum function = iota
	longMax
	longMin
	doubleSum
	stringMax
	stringMin
	uniqueCount
	histogram
)

var names = []string{
	"LongValueSum", "LongValueMax", "LongValueMin", "DoubleValueSum",
	"StringValueMax", "StringValueMin", "UniqValueCount", "ValueHistogram",
}

func functionOf(name string) function {
	return function(slices.IndexFunc(names, func(known string) bool { return len(known) == len(name) && strings.EqualFold(known, name) }))
}

// Item is the text by which the pairs of one key must be ordered.
func Item(key, value string) string {
	switch name, _, _ := strings.Cut(key, ":"); functionOf(name) {
	case uniqueCount:
		return keyfield.AsJavaReads(value)
	case histogram:
		item, _ := cutCount(value)
		return keyfield.AsJavaReads(item)
	default:
		return ""
	}
}

func cutCount(value string) (item, count string) {
	if tab := strings.LastIndexByte(value, '\t'); tab >= 0 {
		return value[:tab], value[tab+1:]
	}
	return value, "1"
}

// Reducer makes one pair of those of each key.
type Reducer struct {
	// Put takes a result, which is valid during the call.
	Put func(id, result string) error

	key      []byte
	function function
	values   int64 // of the key so far
	long     int64
	double   float64
	text     []byte // the best string, or the latest item
	counts   counts
	result   []byte
}

// Add takes the next pair.
func (r *Reducer) Add(key, value string) error {
	if r.values == 0 || key != word.String(r.key) {
		if err := r.Flush(); err != nil {
			return err
		}
		name, _, hasColon := strings.Cut(key, ":")
		r.function = functionOf(name)
		if !hasColon || r.function < 0 {
			return fmt.Errorf("aggregate: the key %s is not FUNCTION:ID, with one of %s", hint.Value(key), strings.Join(names, ", "))
		}
		r.key, r.long, r.double = append(r.key[:0], key...), 0, 0
	}
	r.values++
	if !r.add(value, r.values == 1) {
		return fmt.Errorf("aggregate: the value %s of %s is not a number of that kind", hint.Value(value), hint.Value(key))
	}
	return nil
}

func (r *Reducer) add(value string, first bool) (ok bool) {
	switch r.function {
	case longSum, longMax, longMin:
		n, err := strconv.ParseInt(value, 10, 64)
		if r.function == longSum {
			r.long += n // it wraps, as in Hadoop
		} else if first || (n > r.long) == (r.function == longMax) {
			r.long = n
		}
		return err == nil
	case doubleSum:
		x, ok := parseDouble(value)
		r.double += x
		return ok
	case stringMax, stringMin:
		value = keyfield.AsJavaReads(value)
		if first || javaLess(word.String(r.text), value) == (r.function == stringMax) {
			r.text = append(r.text[:0], value...)
		}
	case uniqueCount:
		if r.isNewItem(value, first) {
			r.long++
		}
	case histogram:
		item, count := cutCount(value)
		if r.isNewItem(item, first) && !first {
			r.counts.add(r.long)
			r.long = 0
		}
		n, err := strconv.ParseInt(count, 10, 64)
		r.long += n
		return err == nil
	}
	return true
}

func (r *Reducer) isNewItem(item string, first bool) bool {
	item = keyfield.AsJavaReads(item)
	if !first && item == word.String(r.text) {
		return false
	}
	r.text = append(r.text[:0], item...)
	return true
}

// Flush gives the result of the latest key.
func (r *Reducer) Flush() error {
	if r.values == 0 {
		return nil
	}
	r.values = 0
	switch r.function {
	case doubleSum:
		r.result = appendDouble(r.result[:0], r.double)
	case stringMax, stringMin:
		r.result = append(r.result[:0], r.text...)
	case histogram:
		r.counts.add(r.long)
		r.result = r.counts.appendFigures(r.result[:0])
		clear(r.counts.items)
	default:
		r.result = strconv.AppendInt(r.result[:0], r.long, 10)
	}
	_, id, _ := strings.Cut(word.String(r.key), ":")
	return r.Put(keyfield.AsJavaReads(id), word.String(r.result))
}

// javaLess compares by UTF-16 units, in which U+E000 to U+FFFF follow all else.
func javaLess(a, b string) bool {
	at := word.CommonPrefix(a, b)
	if at == len(a) || at == len(b) || !utf8.RuneStart(a[at]) {
		return a < b
	}
	rank := func(lead byte) int {
		if lead == 0xee || lead == 0xef {
			return int(lead) + math.MaxUint8
		}
		return int(lead)
	}
	return rank(a[at]) < rank(b[at])
}
