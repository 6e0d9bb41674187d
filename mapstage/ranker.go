package mapstage

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"mrx/internal/base/memory"
	"mrx/internal/base/processor"
	"mrx/internal/base/word"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
	"mrx/internal/value/column"
	"mrx/internal/value/hashtable"
	"mrx/spill"
)

// ranker holds the best rows of each key in a heap, with the worst of them on top,
// so that only those are sorted. When keys do not repeat, all rows are.
type ranker struct {
	*keyer
	table   *groupTable
	perKey  int
	heaps   []ranked // perKey for each group
	sizes   []uint16 // of the heaps
	bounds  []uint64 // for each group, the inverse of the least prefix that can no longer enter
	data    []byte
	arrived uint32 // rows that have been offered since the last flush

	orders, rows, groupKeys column.Concatenator
	prefixes                []uint64
	offered                 []int32
	groups                  []uint32 // of those
	places                  []uint32 // of the rows that they may replace
	some                    expr.Rows
	keyColumn, rowColumn    []string
}

// ranked is a row in the ranker's data: its order key, and then its value.
type ranked struct {
	prefix               uint64 // prefixBytes of the order key, big-endian
	arrival, at          uint32
	orderLen, size, room uint16
}

const rankedSize, prefixBytes = 24, 7

func newRanker(m *mapper) (*ranker, error) {
	r := &ranker{keyer: &keyer{mapper: m, keys: newGroupKeys(m.side, m.side.Key)}, perKey: int(m.Stage.PerKey)}
	room := int(tableRoom(m.Share))
	perGroup := hashtable.KeyCost + r.perKey*rankedSize + 2 + 8
	capacity := max(2, room*3/8/perGroup)
	region, err := m.newRegion(capacity*perGroup + room/8 + room/2 + hashtable.Overhead + 1024)
	if err != nil {
		return nil, err
	}
	r.table = newGroupTable(m, newTableKeys(m.side, m.side.Key, m.Stage.KeyTypes), region, capacity, room/8, r.flush)
	r.heaps, r.sizes = memory.Slice[ranked](region, capacity*r.perKey), memory.Slice[uint16](region, capacity)
	r.bounds, r.data = memory.Slice[uint64](region, capacity), memory.Slice[byte](region, room/2)[:0]
	r.buffer, err = newBuffer(m.Task, m.Share.Buffer()-memory.Size(room))
	return r, err
}

func (r *ranker) add(rows *expr.Rows) error {
	groups, err := r.table.find(rows, r.arrived > math.MaxInt32 || len(r.data) > cap(r.data)/4*3)
	if err != nil {
		return err
	}
	if groups == nil {
		return r.keyer.add(rows)
	}
	r.pieces = appendOrder(r.pieces[:0], rows, r.side)
	orders := r.orders.Join(r.pieces, rows.Len)
	r.screen(groups, orders)
	if len(r.offered) == 0 {
		return nil
	}
	gatherRows(&r.some, rows, r.offered, r.side.Values)
	r.keyColumn = column.Gather(r.keyColumn, orders, r.offered)
	r.pieces = r.valuePieces(append(r.pieces[:0], r.keyColumn), &r.some)
	encoded := r.rows.Join(r.pieces, r.some.Len)
	if !r.fits(encoded) {
		if err := r.table.empty(); err != nil {
			return err
		}
		return r.keyer.add(rows)
	}
	r.groups = column.Gather(r.groups, groups, r.offered)
	r.places = column.Resize(r.places, len(r.groups))
	for i, group := range r.groups {
		r.places[i] = r.heaps[int(group)*r.perKey].at
	}
	processor.PrefetchAt(r.data[:cap(r.data)], r.places)
	for i, row := range r.offered {
		r.offer(r.groups[i], r.prefixes[row], len(orders[row]), encoded[i])
	}
	return nil
}

// screen lists as offered the rows that the first bytes of their order do not rule out.
func (r *ranker) screen(groups []uint32, orders []string) {
	r.prefixes, r.offered = column.Resize(r.prefixes, len(groups)), column.Resize(r.offered, len(groups))
	for row, order := range orders[:len(groups)] {
		r.prefixes[row] = bits.ReverseBytes64(word.Load(order)) &^ 0xff
	}
	n, offered, bounds := 0, r.offered, r.bounds
	for row, prefix := range r.prefixes {
		offered[n] = int32(row)
		if prefix < ^bounds[groups[row]] {
			n++
		}
	}
	r.offered = offered[:n]
}

func (r *ranker) fits(rows []string) bool {
	size, longest := 0, 0
	for _, row := range rows {
		size, longest = size+roomFor(row), max(longest, roomFor(row))
	}
	return longest <= math.MaxUint16 && len(r.data)+size <= cap(r.data)
}

// roomFor leaves some to spare, so that the row which replaces this one mostly fits in its place.
func roomFor(row string) int { return len(row) + len(row)/8 + 4 }

func (r *ranker) offer(group uint32, prefix uint64, orderLen int, row string) {
	heap, size := r.heaps[int(group)*r.perKey:][:r.perKey], int(r.sizes[group])
	e := ranked{prefix: prefix, arrival: r.arrived, orderLen: uint16(orderLen), size: uint16(len(row))}
	r.arrived++
	if size == len(heap) {
		worst := &heap[0]
		if prefix > worst.prefix || prefix == worst.prefix && (orderLen <= prefixBytes || row[:orderLen] >= r.order(worst)) {
			return
		}
		e.at, e.room = worst.at, worst.room
	}
	if e.size > e.room {
		e.at, e.room = uint32(len(r.data)), uint16(roomFor(row))
		r.data = r.data[:len(r.data)+int(e.room)]
	}
	copy(r.data[e.at:], row)
	if size < len(heap) {
		r.siftUp(heap[:size+1], e)
		r.sizes[group]++
	} else {
		r.siftDown(heap, e)
	}
	if size+1 >= len(heap) {
		// A row that ties with the worst comes after it, but a tie of long keys' prefixes may be none.
		bound := heap[0].prefix
		if heap[0].orderLen > prefixBytes {
			bound++
		}
		r.bounds[group] = ^bound
	}
}

func (r *ranker) order(e *ranked) string { return word.String(r.data[e.at:][:e.orderLen]) }

// worse reports whether a comes after b in the result.
func (r *ranker) worse(a, b *ranked) bool {
	if a.prefix != b.prefix {
		return a.prefix > b.prefix
	}
	return r.compareTied(a, b) > 0
}

func (r *ranker) compareTied(a, b *ranked) int {
	return cmp.Or(strings.Compare(r.order(a), r.order(b)), cmp.Compare(a.arrival, b.arrival))
}

// siftUp adds e to a heap whose last place is free.
func (r *ranker) siftUp(heap []ranked, e ranked) {
	at := len(heap) - 1
	for ; at > 0 && r.worse(&e, &heap[(at-1)/2]); at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at] = e
}

// siftDown replaces the top of a heap by e.
func (r *ranker) siftDown(heap []ranked, e ranked) {
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && r.worse(&heap[child+1], &heap[child]) {
			child++
		}
		if !r.worse(&heap[child], &e) {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = e
}

// flush moves the rows to the buffer, those of each key in input order.
func (r *ranker) flush() error {
	err := r.table.visitAll(func(groups []uint32, key [][]string) error {
		r.keyColumn, r.rowColumn, r.keyLens = r.keyColumn[:0], r.rowColumn[:0], r.keyLens[:0]
		for i, groupKey := range r.groupKeys.Join(key, len(groups)) {
			heap := r.heaps[int(groups[i])*r.perKey:][:r.sizes[groups[i]]]
			slices.SortFunc(heap, func(a, b ranked) int { return cmp.Compare(a.arrival, b.arrival) })
			for _, e := range heap {
				r.keyColumn, r.rowColumn = append(r.keyColumn, groupKey), append(r.rowColumn, word.String(r.data[e.at:][:e.size]))
				r.keyLens = append(r.keyLens, uint32(len(groupKey))+uint32(e.orderLen))
			}
			if len(r.keyLens) >= column.BatchRows || i+1 == len(groups) {
				if err := r.buffer.addSized(r.keyLens, [][]string{r.keyColumn, r.rowColumn}); err != nil {
					return err
				}
				r.keyColumn, r.rowColumn, r.keyLens = r.keyColumn[:0], r.rowColumn[:0], r.keyLens[:0]
			}
		}
		return nil
	})
	clear(r.sizes[:r.table.end()])
	clear(r.bounds[:r.table.end()])
	r.data, r.arrived = r.data[:0], 0
	return err
}

func (r *ranker) finish(failed bool) ([]spill.Run, error) {
	return r.buffer.finish(failed, r.table.empty)
}

// valuePieces appends what the rows have as their records' values.
func (k *keyer) valuePieces(pieces [][]string, rows *expr.Rows) [][]string {
	k.values = pick(k.values[:0], rows, k.side.Values)
	if k.Stage.Raw == plan.RawValue {
		return append(pieces, k.values[0].Text)
	}
	return k.codes.Pieces(pieces, k.values, rows.Len)
}
