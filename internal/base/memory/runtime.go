package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"unsafe"
)

const (
	// tight is the limit below which the program's own pages matter.
	tight = 1 * GiB
	// perProcessor keeps the runtime's caches and threads small beside the limit.
	perProcessor = 8 * MiB
	// leastHeap keeps the collector from running all the time. The runtime counts
	// some 5 MB against it that it never touches.
	leastHeap = 12 * MiB
	// leastOvershoot is left for what is allocated while a starved collector catches up.
	leastOvershoot = 4 * MiB
	// networkCode is the part of networkReserve that is the binary's pages.
	networkCode = 3 * MiB
	// roomyGarbage is the least that is allocated between collections, unless the limit is tight.
	roomyGarbage = 16 * MiB
)

// process tunes the Go runtime. A process has only one, so this is the one piece
// of state that is not passed as a value. It refuses nothing: it only lets the
// heap have what the memory outside it leaves of the limit.
var process struct {
	sync.Mutex
	limit     Size // 0 until LimitRuntime
	network   bool
	offHeap   Size
	longLived Size // see KeepOnHeap
	heap      Size // the runtime's own limit
	// ballast counts as live heap, but is never touched. A job's real heap is so small
	// that the collector would run, and slow every write of a string, much of the time.
	ballast []byte
}

// LimitRuntime sets the Go runtime to keep the process within limit. A Budget bounds
// what is in use; this bounds what is resident without being in use.
// network says that the code for connections is resident too.
func LimitRuntime(limit Size, network bool) {
	process.Lock()
	first := process.limit == 0
	process.limit, process.network = limit, network
	process.Unlock()
	if first && limit >= tight {
		allowGarbage()
	}
	if first && limit < tight {
		dropProgramPages()
		if most := int(limit / perProcessor); runtime.GOMAXPROCS(0) > most {
			runtime.GOMAXPROCS(most)
		}
	}
	TrackOffHeap(0)
}

// allowGarbage makes the ballast, but only after the first collection, which it puts off.
// Made at once, the ballast would start one, and that is a tenth of a small job's time.
func allowGarbage() {
	const leastGoal = 4 * MiB // the runtime's, at 100 percent
	usual := debug.SetGCPercent(int(100 * (roomyGarbage + leastGoal) / leastGoal))
	runtime.AddCleanup(new(*byte), func(usual int) {
		process.Lock()
		defer process.Unlock()
		process.ballast = make([]byte, roomyGarbage)
		debug.SetGCPercent(usual)
	}, usual)
}

// DropProgramPages follows a large library's one-time work. Under a tight limit, it gives
// back the pages of the program that this has brought in.
func DropProgramPages() {
	process.Lock()
	limit := process.limit
	process.Unlock()
	if limit != 0 && limit < tight {
		dropProgramPages()
	}
}

// MakeRoomForArguments does for a command line of megabytes what LimitRuntime would. That cannot
// come first, as --memory is among the words, and the program starts with over 20 MB resident.
func MakeRoomForArguments(size Size) {
	if size > MiB {
		dropProgramPages()
		debug.FreeOSMemory()
	}
}

// KeepOnHeap tells the runtime that so much of what an Account has reserved will stay on the
// heap. Under a tight limit, the collector would otherwise run without a pause.
func KeepOnHeap(size Size) {
	process.Lock()
	process.longLived = max(process.longLived, size)
	process.heap = 0
	process.Unlock()
	TrackOffHeap(0)
}

// TrackOffHeap tells the runtime of memory outside the Go heap before it is touched, or with a
// negative size that it is gone. The heap's garbage makes way for it.
func TrackOffHeap(size Size) {
	p := &process
	p.Lock()
	defer p.Unlock()
	p.offHeap += size
	if p.limit == 0 {
		return
	}
	// Setting the runtime's limit stops the world, so it moves in steps.
	step, program := p.limit/32, programReserve
	if p.network {
		program += networkCode
	}
	room := max((p.limit-program-p.offHeap)/step*step-max(2*step, leastOvershoot), leastHeap+p.longLived)
	if p.heap != 0 && room >= p.heap && room < p.heap+p.heap/4 {
		return
	}
	shrinks := room < p.heap
	p.heap = room
	debug.SetMemoryLimit(int64(room))
	if resident, _ := heapSize(); shrinks && resident > room {
		debug.FreeOSMemory()
	}
}

// Expect clears the heap's garbage if size bytes more would not fit beside it.
// The collector by itself would do so only after they were allocated.
func Expect(size Size) {
	p := &process
	p.Lock()
	defer p.Unlock()
	if resident, free := heapSize(); p.limit != 0 && resident-free+size > p.heap {
		runtime.GC()
	}
}

// ExpectRecord is Expect for the copies that are made of a record. Those of long
// ones can outrun the collector.
func ExpectRecord(size int) {
	const long = 128 << 10
	if size > long {
		Expect(RecordCopies * Size(size))
	}
}

// Append is append for a list of megabytes, whose outgrown copies can outrun the collector.
func Append[T any](list []T, more ...T) []T {
	if size := Size(cap(list)) * Size(unsafe.Sizeof(more[0])); len(list)+len(more) > cap(list) && size > 256*KiB {
		Expect(size + size/4)
	}
	return append(list, more...)
}

// heapSize is the most that the Go runtime can have resident, and what of that it can reuse.
func heapSize() (resident, free Size) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	return Size(samples[0].Value.Uint64() - samples[1].Value.Uint64()), Size(samples[2].Value.Uint64())
}
