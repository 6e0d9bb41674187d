package bench

import (
	"context"
	"encoding/json"
	"io"
)

// peerShare is the records that one peer generates.
type peerShare struct {
	Generator   Generator
	First, Rows uint64
}

// Shares divides rows records equally among peers, as requests to Generate.
func Shares(g Generator, rows uint64, peers int) (requests [][]byte, _ error) {
	n := uint64(peers)
	first := func(i uint64) uint64 { return rows/n*i + min(i, rows%n) }
	for i := range n {
		request, err := json.Marshal(peerShare{g, first(i), first(i+1) - first(i)})
		if err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	return requests, nil
}

// JoinDigests joins, in order, what the peers' Generate or Summarize have returned.
func JoinDigests[T Checksum | Summary, P interface {
	*T
	Join(T)
}](digests [][]byte) (whole T, _ error) {
	for _, digest := range digests {
		var part T
		if err := json.Unmarshal(digest, &part); err != nil {
			return whole, err
		}
		P(&whole).Join(part)
	}
	return whole, nil
}

// OnPeer is a peer's side of a benchmark. Its requests and answers are JSON.
type OnPeer struct {
	Threads int
	Memory  int
}

// Generate writes the records of a peerShare, and returns their Checksum.
func (p OnPeer) Generate(ctx context.Context, w io.Writer, request []byte) ([]byte, error) {
	var s peerShare
	if err := json.Unmarshal(request, &s); err != nil {
		return nil, err
	}
	var sum Checksum
	if err := s.Generator.Write(ctx, w, s.First, s.Rows, p.Threads, p.Memory, &sum); err != nil {
		return nil, err
	}
	return json.Marshal(sum)
}

// Summarize returns the Summary of the records that write writes.
func (OnPeer) Summarize(write func(io.Writer) error) ([]byte, error) {
	var w recordWriter
	if err := write(&w); err != nil {
		return nil, err
	}
	return json.Marshal(w.summary)
}

// recordWriter adds bytes that are cut anywhere to a summary.
type recordWriter struct {
	summary Summary
	partial []byte
}

func (w *recordWriter) Write(p []byte) (int, error) {
	front := min(len(p), RecordSize-len(w.partial))
	w.partial = append(w.partial, p[:front]...)
	if len(w.partial) == RecordSize {
		w.summary.Add(w.partial)
		whole := len(p) - (len(p)-front)%RecordSize
		w.summary.Add(p[front:whole])
		w.partial = append(w.partial[:0], p[whole:]...)
	}
	return len(p), nil
}
