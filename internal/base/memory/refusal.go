package memory

import (
	"fmt"
	"math"
	"math/bits"
)

// Check fails if too little of total is left for one task, and names a limit that would do.
func (r Reserved) Check(total Size) error {
	if r.leavesTask(total) {
		return nil
	}
	r.Held, r.EachTask = withMargin(r.Held), withMargin(r.EachTask)
	need := r.nextLimit(total, func(Budget) bool { return true })
	return fmt.Errorf("with so many files, columns, patterns, peers or codecs, the job needs --memory %s", need)
}

func (r Reserved) leavesTask(total Size) bool { return r.usable(total) >= leastUsable+r.EachTask }

// Explain adds to the error for a record or window that no task has room for the --memory that would do.
func (b Budget) Explain(short *ShortError) error {
	if !short.Window && short.Need > LongestRecord {
		return fmt.Errorf("%s is longer than %s, the most that mrx handles", short.What, LongestRecord)
	}
	all := short.Need * Size(max(1, short.AtOnce))
	record := withMargin(all)
	// A record that is refused though it seems to fit is the first of its file.
	// A file's head is read in a buffer that doubles, so it may take twice its size.
	if b.Reserved.CopiesTwice || all <= b.Longest() {
		record = 2*all + KiB
	}
	need := b.Reserved.nextLimit(b.Total, func(b Budget) bool {
		if short.Window {
			return all <= b.Tasks/4
		}
		return min(record, LongestRecord) <= b.Longest()
	})
	return fmt.Errorf("%w: it needs --memory %s", short, need)
}

// withMargin adds an eighth, since input that the job has not reached yet may be a little larger.
func withMargin(size Size) Size { return size + size/8 }

// nextLimit is the least round limit above total that fits, with one thread or many.
func (r Reserved) nextLimit(total Size, fits func(Budget) bool) Size {
	for total = max(total, Least-1); ; {
		step := max(8*MiB, Size(1)<<bits.Len64(uint64(total))/32)
		total += step - total%step
		if r.leavesTask(total) && fits(Divide(total, r, 1)) && fits(Divide(total, r, math.MaxInt)) {
			return total
		}
	}
}
