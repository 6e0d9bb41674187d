package aggregate

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

// counts says how many items have each count. Items that occur n times in all
// have at most √(2n) different counts.
type counts struct{ items map[int64]int64 }

func (c *counts) add(count int64) {
	if c.items == nil {
		c.items = map[int64]int64{}
	}
	c.items[count]++
}

// appendFigures writes the number of items, and the minimum, median, maximum,
// mean and standard deviation of their counts.
func (c *counts) appendFigures(dst []byte) []byte {
	ordered := slices.Sorted(maps.Keys(c.items))
	var items, sum int64
	for count, n := range c.items {
		items, sum = items+n, sum+n*count
	}
	mean := float64(sum) / float64(items)
	var median, passed int64
	var squares float64
	for _, count := range ordered {
		if passed <= items/2 {
			median = count
		}
		passed += c.items[count]
		// One at a time and unfused, to round as Java does.
		for range c.items[count] {
			squares += float64((float64(count) - mean) * (float64(count) - mean))
		}
	}
	for _, figure := range []int64{items, ordered[0], median, ordered[len(ordered)-1]} {
		dst = append(strconv.AppendInt(dst, figure, 10), '\t')
	}
	return appendDouble(append(appendDouble(dst, mean), '\t'), math.Sqrt(squares/float64(items)))
}
