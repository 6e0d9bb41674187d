package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"golang.org/x/sync/errgroup"

	"mrx/internal/storage"
	"mrx/internal/storage/unpack"
)

// Validate summarises the records of files, taken one after another. It reads
// on up to threads goroutines in room bytes of buffers. Disorder is not an
// error; a file that ends inside a record is.
func Validate(ctx context.Context, files iter.Seq[storage.File], threads, room int) (Summary, error) {
	workers, records := share(threads, room)
	v := validator{buffers: make([][]byte, workers), records: records, room: room}
	var total Summary
	for file := range files {
		summary, err := v.file(ctx, file)
		if err != nil {
			return Summary{}, err
		}
		total.Join(summary)
	}
	return total, nil
}

type validator struct {
	buffers [][]byte // one for each worker, made on first use
	records int      // in a buffer
	room    int
}

func (v *validator) file(ctx context.Context, file storage.File) (Summary, error) {
	if file.Remote() {
		return v.remote(ctx, file)
	}
	f, err := file.Open()
	if err != nil {
		return Summary{}, err
	}
	defer func() { _ = f.Close() }() // only read
	var summary Summary
	if file.Stream {
		summary, err = v.stream(ctx, f)
	} else {
		summary, err = v.regular(ctx, f, file.Size)
	}
	if changed := file.Check(f); changed != nil {
		return Summary{}, changed
	}
	if err != nil {
		return Summary{}, fmt.Errorf("%s: %w", file.Name, err)
	}
	return summary, nil
}

func (v *validator) remote(ctx context.Context, file storage.File) (Summary, error) {
	r, err := file.ReadFrom(ctx, 0)
	if err != nil {
		return Summary{}, err
	}
	defer func() { _ = r.Close() }() // only read
	summary, err := v.stream(ctx, r)
	if err != nil {
		return Summary{}, fmt.Errorf("%s: %w", file.Name, err)
	}
	return summary, nil
}

func (v *validator) regular(ctx context.Context, f *os.File, size int64) (Summary, error) {
	var head [unpack.HeadSize]byte
	n, err := f.ReadAt(head[:], 0)
	if err != nil && err != io.EOF {
		return Summary{}, err
	}
	if unpack.Needed(head[:n], true) {
		return v.stream(ctx, io.NewSectionReader(f, 0, size))
	}
	if size%RecordSize != 0 {
		return Summary{}, partialRecord(size)
	}
	return v.ranges(ctx, f, size/RecordSize)
}

// ranges gives each worker one stretch of the records.
func (v *validator) ranges(ctx context.Context, f io.ReaderAt, records int64) (Summary, error) {
	each := max(int64(v.records), records/int64(len(v.buffers))+1)
	summaries := make([]Summary, (records+each-1)/each)
	group, ctx := errgroup.WithContext(ctx)
	for i := range summaries {
		group.Go(func() (err error) {
			from := int64(i) * each
			count := min(each, records-from)
			summaries[i], err = v.read(ctx, io.NewSectionReader(f, from*RecordSize, count*RecordSize), i)
			if errors.Is(err, errPartial) || err == nil && summaries[i].Records != uint64(count) {
				return errors.New("the file shrank while it was read")
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Summary{}, err
	}
	var total Summary
	for _, summary := range summaries {
		total.Join(summary)
	}
	return total, nil
}

func (v *validator) stream(ctx context.Context, r io.Reader) (Summary, error) {
	plain, err := unpack.NewReader(r, true, v.room)
	if err != nil {
		return Summary{}, err
	}
	defer func() { _ = plain.Close() }() // only read
	return v.read(ctx, plain, 0)
}

// read summarises all of r with one worker's buffer.
func (v *validator) read(ctx context.Context, r io.Reader, worker int) (Summary, error) {
	if v.buffers[worker] == nil {
		v.buffers[worker] = make([]byte, v.records*RecordSize)
	}
	buffer, held := v.buffers[worker], 0
	var summary Summary
	for ctx.Err() == nil {
		// io.ReadFull would report a cut archive and a short last read alike.
		n, err := r.Read(buffer[held:])
		held += n
		whole := held - held%RecordSize
		summary.Add(buffer[:whole])
		held = copy(buffer, buffer[whole:held])
		switch {
		case err == io.EOF && held > 0:
			return Summary{}, partialRecord(int64(summary.Records)*RecordSize + int64(held))
		case err == io.EOF:
			return summary, nil
		case err != nil:
			return Summary{}, err
		}
	}
	return Summary{}, context.Cause(ctx)
}

var errPartial = errors.New("the last record is cut short")

func partialRecord(size int64) error {
	return fmt.Errorf("%w: %d bytes are not a whole number of %d-byte records", errPartial, size, RecordSize)
}
