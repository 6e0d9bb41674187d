package memory

import (
	"fmt"
	"math"
	"math/bits"
)

// Check fails if the others leave too little of total for one task.
func (o Others) Check(total Size) error { return o.check(total, 0) }

func (o Others) check(total, record Size) error {
	if o.leaveTask(total) {
		return nil
	}
	return o.refuse(total, record)
}

// refuse asks for a larger limit, in which a record of the given size fits as well.
func (o Others) refuse(total, record Size) error {
	o.Held, o.EachTask = ample(o.Held), ample(o.EachTask)
	need := o.nextLimit(total, func(b Budget) bool { return record <= b.Longest() })
	return fmt.Errorf("with so many files, columns, patterns, peers or codecs, the job needs --memory %s", need)
}

func (o Others) leaveTask(total Size) bool { return o.usable(total) >= leastUsable+o.EachTask }

// Explain turns a shortage that no share cures into the limit that would.
func (b Budget) Explain(short *ShortError) error {
	if !short.Window && short.Need > LongestRecord {
		return fmt.Errorf("%s is longer than %s, the most that mrx handles", short.What, LongestRecord)
	}
	record := ample(short.Need)
	// One that is refused though it seems to fit heads its file, and a head is read by doubling.
	if b.Others.Doubles || short.Need <= b.Longest() {
		record = 2*short.Need + KiB
	}
	need := b.Others.nextLimit(b.Total, func(b Budget) bool {
		if short.Window {
			return short.Need*Size(max(1, short.AtOnce)) <= b.Tasks/4
		}
		return min(record, LongestRecord) <= b.Longest()
	})
	return fmt.Errorf("%w: it needs --memory %s", short, need)
}

// ample allows for what the job has not come to yet being a little larger.
func ample(size Size) Size { return size + size/8 }

// nextLimit is the least round limit above total that fits, with one thread or many.
func (o Others) nextLimit(total Size, fits func(Budget) bool) Size {
	for total = max(total, Least-1); ; {
		step := max(8*MiB, Size(1)<<bits.Len64(uint64(total))/32)
		total += step - total%step
		if o.leaveTask(total) && fits(Divide(total, o, 1)) && fits(Divide(total, o, math.MaxInt)) {
			return total
		}
	}
}
