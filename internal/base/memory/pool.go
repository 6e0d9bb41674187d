package memory

import "sync"

// BufferPool keeps tasks' large buffers for the next tasks, since fresh pages cost a fault each.
// It holds only buffers of one size, and so never more than the tasks once did.
type BufferPool struct {
	mu   sync.Mutex
	size int
	idle []pooled
}

type pooled struct {
	region *Region
	data   []byte
}

// Borrow returns size bytes that are not zeroed, and the function that gives them back.
func (p *BufferPool) Borrow(size int) (data []byte, giveBack func(), err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if size != p.size {
		p.clear()
		p.size = size
	}
	var buffer pooled
	if n := len(p.idle); n > 0 {
		buffer, p.idle = p.idle[n-1], p.idle[:n-1]
	} else {
		if buffer.region, err = NewRegion(size); err != nil {
			return nil, nil, err
		}
		buffer.data = Slice[byte](buffer.region, size)
	}
	return buffer.data, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if size == p.size {
			p.idle = append(p.idle, buffer)
		} else {
			buffer.region.Free()
		}
	}, nil
}

// Clear frees the idle buffers.
func (p *BufferPool) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
}

func (p *BufferPool) clear() {
	var freeing sync.WaitGroup
	for _, buffer := range p.idle {
		freeing.Go(buffer.region.Free)
	}
	freeing.Wait()
	p.idle = nil
}
