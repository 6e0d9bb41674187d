// Package peer runs a job's tasks in other processes. Server is the peer's end,
// and Team the coordinator's.
//
// A coordinator joins and claims a peer on one connection, which then carries
// heartbeats and releases; the job lives on the peer as long as that does. All
// else is a request and its answer, on connections that are used again and that
// peers also open to each other. While an answer is awaited, progress frames
// show that it is still coming.
//
// With peers launched through ssh, the first connection goes through that session,
// and so does any other for which the peer's port cannot be reached: see route.go.
package peer

import (
	"time"

	"mrx/cluster/worker"
	"mrx/internal/base/memory"
	"mrx/internal/output/publish"
	stores "mrx/internal/storage/remote"
	"mrx/spill"
	"mrx/split"
)

// The kinds of frame. A change to them or to the types below needs a new wire.Version.
const (
	kindRequest byte = iota + 1
	kindAnswer
	kindRefusal  // text, in place of an answer or of more data
	kindProgress // a count, u64
	kindData
	kindEnd      // of data
	kindWant     // a stretch of a task's input, from the coordinator
	kindRelease  // run identities, u64 each
	kindClaim    // from the coordinator, and back when the peer is its own
	kindWantKept // a request to Fetch what a task reads of the checkpoint, from the coordinator
)

const (
	// longestMessage is far above the largest task, which names 1,024 files or runs.
	longestMessage = 64 << 20
	dataFrame      = 64 << 10
)

// request has one field set beside Job.
type request struct {
	Job      string
	Join     *joining
	List     *listing
	Read     *stretch
	Start    *starting
	Run      *worker.Task
	Fetch    *fetching
	Prefetch *fetching
	Generate *generating
	Validate *validating
	Probe    *probing
	Output   *outputting
	Identify bool // asks a launched peer for its Index
}

// answer has the fields that its request calls for.
type answer struct {
	Budget  memory.Budget
	Machine string
	Process string   // tells one peer from all others
	Hosts   []string // the names and addresses of its machine
	Index   int
	Files   []split.File
	Notes   []string
	Result  worker.Result
	Missing *worker.MissingError
	Digests [][]byte // from the Benchmark
}

type joining struct {
	Index   int
	Peers   []Address
	Timeout time.Duration
	Relay   bool // the coordinator relays to peers whose ports cannot be reached
}

// probing asks a peer to reach another, or itself.
type probing struct{ Peer int }

type listing struct {
	Patterns []string
	AsIs     bool // see Team.List
}

// stretch is some bytes of a file on the peer, or of a piece of the running task.
type stretch struct {
	File           split.File
	Piece          int
	Offset, Length int64
	// Measure asks instead for the file's present size, as eight bytes.
	Measure bool
}

type starting struct {
	Setup     worker.Setup
	Dir       string // from which the names of inputs count
	Tunnelled bool   // some of the job's data goes through ssh
	// Grants let a peer that lives for this job alone reach an HDFS with Kerberos.
	Grants stores.Grants
}

type fetching struct {
	Inputs      []worker.Input
	TakesPacked bool // see spill.Receiver
}

func newFetching(inputs []worker.Input) *fetching { return &fetching{inputs, spill.PacksQuickly()} }

// outputting asks for one step.
type outputting struct {
	Try  *publish.Slot       // fill it with a few bytes
	Open *publish.SharedFile // keep it open, if it is the very same file
	Afar bool                // with Open, on another machine
	// The steps of a publish.Portion, of which the first names its directory:
	Portion        string
	Move           []publish.Move
	Mark, Withdraw bool
}

type generating struct{ Request []byte }

type validating struct{ Runs []spill.Run }

// Address says where a peer listens, and what to call it. One that only ssh reaches may have no Dial.
type Address struct {
	Name, Dial string
}

type message interface{ request | answer | stretch }
