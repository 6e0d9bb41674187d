package memory

import "sync"

// Shelf keeps tasks' large buffers for the next tasks, as fresh pages are dear.
// It holds only buffers of one size, and so never more than the tasks once did.
type Shelf struct {
	mu   sync.Mutex
	size int
	idle []shelved
}

type shelved struct {
	region *Region
	data   []byte
}

// Borrow returns size bytes that hold anything, and the function that gives them back.
func (s *Shelf) Borrow(size int) (data []byte, giveBack func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if size != s.size {
		s.clear()
		s.size = size
	}
	var buffer shelved
	if n := len(s.idle); n > 0 {
		buffer, s.idle = s.idle[n-1], s.idle[:n-1]
	} else {
		if buffer.region, err = NewRegion(size); err != nil {
			return nil, nil, err
		}
		buffer.data = Slice[byte](buffer.region, size)
	}
	return buffer.data, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if size == s.size {
			s.idle = append(s.idle, buffer)
		} else {
			buffer.region.Free()
		}
	}, nil
}

// Clear frees what is on the shelf.
func (s *Shelf) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
}

func (s *Shelf) clear() {
	for _, buffer := range s.idle {
		buffer.region.Free()
	}
	s.idle = nil
}
