package split

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"mrx/internal/storage"
)

// distantFile is a file on a peer that has the given size by now.
type distantFile struct {
	io.ReaderAt
	size int64
}

func (f distantFile) SizeNow() (int64, error) { return f.size, nil }
func (distantFile) Close() error              { return nil }

func TestPeersAreAskedAboutGrowthSeveralAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count, roundTrip = 20 * filesAtOnce, time.Second
		var files List
		for i := range count {
			files.Add(File{File: storage.File{Name: fmt.Sprint(i), Size: 1, ID: storage.Identity{Changed: time.Now().UnixNano()}}, Peer: 1})
		}
		var asking atomic.Int32
		source := NewSource([]Side{{List: files}}, func(_ context.Context, piece Piece) (Bytes, error) {
			if asking.Add(1) > filesAtOnce {
				t.Error("too many requests are under way")
			}
			defer asking.Add(-1)
			time.Sleep(roundTrip)
			return distantFile{size: 1 + int64(piece.File.Index%100/99)}, nil
		})
		start := time.Now()
		if growth, err := source.Growth(t.Context()); growth != (Growth{"99", count / 100}) || err != nil {
			t.Errorf("got %v, %v", growth, err)
		}
		if trips := int(time.Since(start) / roundTrip); trips > 3*count/filesAtOnce {
			t.Errorf("%d files took %d round trips", count, trips)
		} else {
			t.Log(trips)
		}
	})
}
