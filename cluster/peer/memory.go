package peer

import (
	"mrx/cluster/tunnel"
	"mrx/internal/base/memory"
)

const (
	// linkMemory is a connection with its TLS buffers, message types and goroutines.
	linkMemory = 160 * memory.KiB
	// fetchMemory is a fetch's connections at both ends, and the writer of its copies.
	fetchMemory = 2*linkMemory + 384*memory.KiB
	// usualFetches keep a peer's link busy. It has one for each memoryPerFetch, at most.
	usualFetches   = 16
	memoryPerFetch = 16 * memory.MiB
	// fewPeers have their connections in what any process on a network sets aside.
	fewPeers = 8
	// roomPerResult is the coordinator's room for output that lets one more result arrive at once.
	roomPerResult = 4 * memory.MiB
)

// tunnelMemory is what one thread's data may hold up in a tunnel: its own connection's, and a fetch's.
func tunnelMemory(t *tunnel.Tunnel) memory.Size { return 2 * t.StreamMemory() }

// CoordinatorMemory is what it takes to have two connections to each of so many peers.
func CoordinatorMemory(peers int) memory.Size {
	return 2 * linkMemory * memory.Size(max(0, peers-fewPeers))
}

// linksMemory is the same for one of them, which keeps only some to the others, as they do to it.
func linksMemory(peers int) memory.Size { return CoordinatorMemory(min(peers, idleLinks+fewPeers)) }

// spareFetches is how many more fetches a peer may run than it has threads.
func spareFetches(b memory.Budget, peers int) int {
	return max(0, min(usualFetches, int(b.Total/memoryPerFetch), b.Threads+2*(peers-1))-b.Threads)
}

// withinReach uses only as many of a peer's threads as the coordinator has room
// to keep a connection to. Each keeps its share of memory.
func (t *Team) withinReach(b memory.Budget, tunnelled bool) memory.Budget {
	perThread := linkMemory
	if tunnelled {
		perThread += tunnelMemory(t.Tunnels[0])
	}
	threads := max(1, min(b.Threads, int(t.room/perThread)/len(t.peers)))
	b.Tasks, b.Threads = b.Tasks/memory.Size(b.Threads)*memory.Size(threads), threads
	return b
}
