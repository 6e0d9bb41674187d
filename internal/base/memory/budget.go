package memory

const (
	// Least is the smallest limit that a process can keep.
	Least = 32 * MiB
	// LongestRecord bounds a record whatever the limit, so that offsets fit in 32 bits.
	LongestRecord = 1 * GiB

	// programReserve is the binary's pages that a job uses, and runtimeReserve
	// the heap that the Go runtime and the libraries start with.
	programReserve = 10 * MiB
	runtimeReserve = 4 * MiB
	networkReserve = 4 * MiB
	leastUsable    = 7 * MiB
	// leastTask has a buffer of four times the least Longest.
	leastTask = 4608 * KiB
	// taskOverhead is a task's batches, blocks and codec state.
	taskOverhead = 2 * MiB
	// RecordCopies is how often a task may hold its longest record: as read,
	// three times as computed values, and in its buffer.
	RecordCopies = 5
	leastLongest = 256 * KiB
)

// Budget divides one process's limit. The parts do not overlap, and what they
// leave is for the runtime.
type Budget struct {
	Total    Size
	Threads  int
	Tasks    Size // all running tasks together
	Streams  Size // input read ahead from pipes and large archives
	Runs     Size // runs kept in memory
	Index    Size // the block indexes of all runs
	Reserved Reserved
}

// Reserved is what a process needs memory for besides its tasks and runs.
type Reserved struct {
	Streams  bool // a reader of pipes
	Network  bool // connections, and the code that runs them
	Held     Size // such as the list of its files
	EachTask Size // beyond the usual, such as a compressor
	// CopiesTwice says that a task may need twice a record's length for it, as key and as value.
	CopiesTwice bool
}

// Plus returns both reservations together.
func (r Reserved) Plus(more Reserved) Reserved {
	return Reserved{
		Streams: r.Streams || more.Streams, Network: r.Network || more.Network, CopiesTwice: r.CopiesTwice || more.CopiesTwice,
		Held: r.Held + more.Held, EachTask: r.EachTask + more.EachTask,
	}
}

// usable is what total leaves for tasks and runs.
func (r Reserved) usable(total Size) Size {
	usable := total - programReserve - runtimeReserve - 3*(total/64) - r.Held
	if r.Network {
		usable -= networkReserve
	}
	return usable
}

// Divide shares total among at most threads tasks at a time, less what is reserved.
func Divide(total Size, reserved Reserved, threads int) Budget {
	b := Budget{Total: total, Index: total / 64, Reserved: reserved}
	usable := max(reserved.usable(total)-reserved.EachTask, leastUsable)
	b.Tasks = max(usable/2, min(usable*7/8, 96*MiB))
	b.Runs = usable - b.Tasks
	if reserved.Streams {
		b.Streams = min(b.Tasks/2, b.Tasks-leastTask)
		b.Tasks -= b.Streams
	}
	// Many threads with tiny buffers would only make the merge slower.
	leastShare := min(max(b.Tasks/4, 6*MiB), 16*MiB)
	b.Threads = max(1, min(threads, int((b.Tasks+reserved.EachTask)/(leastShare+reserved.EachTask))))
	if reserved.EachTask > 0 {
		// Each further thread leaves less for the longest record, so they may take only half.
		b.Threads = min(b.Threads, 1+int(b.Tasks/2/reserved.EachTask))
	}
	b.Tasks -= Size(b.Threads-1) * reserved.EachTask
	return b
}

// Share is the memory of one task.
type Share struct {
	Total   Size
	Longest Size // the longest record that it can handle
	Unpack  Size // the largest window of an archive that it can open
}

// Buffer is what is left for sorting and combining: at least Longest.
func (s Share) Buffer() Size {
	return s.Total - taskOverhead - (RecordCopies-1)*s.Longest - s.Unpack
}

// ShareFor returns the share that has the given buffer and handles such records.
func ShareFor(buffer, longest Size) Share {
	s := Share{Longest: max(longest, leastLongest)}
	s.Total = max(buffer, s.Longest) - s.Buffer()
	return s
}

// Share is what a task gets when every thread is at work.
func (b Budget) Share() Share {
	total := b.Tasks / Size(b.Threads)
	return Share{
		Total:   total,
		Longest: min(max(total/32, leastLongest), 8*MiB),
		Unpack:  min(max(total/16, 512*KiB), 16*MiB),
	}
}

// Within shrinks the tasks' memory until it is at most half of what the machine has
// available. It halves it, so that tasks can mostly reuse each other's buffers.
func (b Budget) Within(available Size) Budget {
	for b.Tasks > available/2 && b.Tasks/2 >= Size(b.Threads)*leastTask {
		b.Tasks /= 2
	}
	return b
}

// Longest is the longest record that a task can handle when it runs alone.
// A merge of two runs must be able to hold such records too.
func (b Budget) Longest() Size {
	return min((b.Tasks-taskOverhead-b.Share().Unpack)/(RecordCopies+1), LongestRecord)
}

// Widen returns a larger share in which the record or window that did not fit does,
// or false if the budget has none. Fewer tasks can run beside one with such a share.
func (b Budget) Widen(s Share, short *ShortError) (Share, bool) {
	buffer := s.Buffer()
	if short.Window {
		s.Unpack = max(short.Need, s.Unpack+1)
	} else {
		if short.Need > b.Longest() || s.Longest >= b.Longest() {
			return s, false
		}
		s.Longest = min(2*max(short.Need, s.Longest), b.Longest())
	}
	s.Total = min(b.Tasks, s.Total+max(buffer, s.Longest)-s.Buffer())
	return s, s.Buffer() >= s.Longest
}
