package expr

import (
	"strconv"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// Shard is a function that only plans call. It sends equal values to the same one of a
// few shards, on any machine, and spreads the others evenly enough to share out work.
const Shard = "#shard"

const shardBits = 8

func buildShard(c *compiler, k call) *term {
	x := k.args[0]
	if x.Type == truth {
		x = c.spelled(x)
	}
	var names [1 << shardBits]string
	for shard := range names {
		names[shard] = strconv.Itoa(shard)
	}
	t := c.derive(column.Bytes, &x)
	t.Dict = &column.Dictionary{Len: len(names)}
	t.run = func(s *selection) {
		const golden = 0x9e3779b97f4a7c15
		out := t.texts()
		t.Codes = column.Resize(t.Codes, len(out))
		for _, row := range s.rows {
			var hash uint64
			if x.Type.Numeric() {
				whole, _ := x.Num[row].Settle().Floor().Int64()
				hash = uint64(whole)
			} else if text := x.Text[row]; len(text) <= 8 {
				hash = word.Load(text)
			} else {
				hash = (word.Load(text)*golden+word.Load(text[len(text)/2-4:]))*golden + word.Load(text[len(text)-8:])
			}
			shard := (hash ^ hash>>32) * golden >> (64 - shardBits)
			out[row], t.Codes[row] = names[shard], uint32(shard)
		}
	}
	return t
}
