package hadoop

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"mrx/internal/base/memory"
	"mrx/internal/base/word"
	"mrx/internal/task"
	"mrx/spill"
)

// A record crosses the shuffle in Streaming's rawbytes form, a key and a value
// each behind its length. Hadoop sorts keys as bytes and keeps no order among
// equal ones, so its key is
//
//	| route 4 | mrx's key, with 00 as 00 ff | 00 00 | task u32 | sequence u64 |
//
// Integers are big-endian. So the key "a\x00" of task 1's third record, for the
// only reducer, is 00000000 6100ff 0000 00000001 0000000000000002.
const (
	routeBytes = 4
	tailBytes  = 2 + 4 + 8
	pipeBuffer = 128 << 10
)

var errGarbled = errors.New("what Hadoop has shuffled is not what mrx wrote")

// route returns the bytes that Hadoop's BinaryPartitioner sends to the given
// reducer. Its hash starts from 1 and takes each byte as a digit in base 31.
func route(reducer, reducers int) (digits [routeBytes]byte) {
	const base, start = 31, 31 * 31 * 31 * 31
	n := (reducer + reducers - start%reducers) % reducers
	for i := routeBytes - 1; i >= 0; i-- {
		digits[i], n = byte(n%base), n/base
	}
	return digits
}

// sender writes one map task's records for Hadoop to shuffle.
type sender struct {
	out    *bufio.Writer
	ranges []task.Range
	task   int
	sent   tally
	head   []byte
}

// tally counts records, and the bytes of their keys and values.
type tally struct{ Records, Bytes int64 }

func (s *sender) send(key, value []byte) error {
	digits := route(task.FindRange(s.ranges, task.Cut{Key: word.String(key), Task: s.task}), len(s.ranges))
	head := append(append(s.head[:0], 0, 0, 0, 0), digits[:]...)
	rest := key
	for zero := bytes.IndexByte(rest, 0); zero >= 0; zero = bytes.IndexByte(rest, 0) {
		head, rest = append(append(head, rest[:zero+1]...), 0xff), rest[zero+1:]
	}
	head = append(append(head, rest...), 0, 0)
	head = binary.BigEndian.AppendUint32(head, uint32(s.task))
	head = binary.BigEndian.AppendUint64(head, uint64(s.sent.Records))
	binary.BigEndian.PutUint32(head, uint32(len(head)-4))
	s.head = binary.BigEndian.AppendUint32(head, uint32(len(value)))
	s.sent.Records++
	s.sent.Bytes += int64(len(key) + len(value))
	_, _ = s.out.Write(s.head) // its error sticks
	_, err := s.out.Write(value)
	return err
}

// receiver is a reducer's standard input, as the blocks of one sorted run.
type receiver struct {
	in      *bufio.Reader
	route   [routeBytes]byte
	longest memory.Size
	records int64

	key, before []byte // as Hadoop has them
	block       []byte
}

// Next gives blocks of its own, since the longest is not known ahead.
func (r *receiver) Next([]byte) ([]byte, error) {
	for r.block = r.block[:0]; len(r.block) < spill.RecordBlock; {
		if _, err := r.in.Peek(1); err == io.EOF && len(r.block) > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		if err := r.receive(); err != nil {
			return nil, err
		}
		r.records++
	}
	return r.block, nil
}

func (r *receiver) receive() error {
	keyLen, err := r.readLength(2*r.longest + routeBytes + tailBytes)
	if err != nil {
		return err
	}
	r.key, r.before = slices.Grow(r.before[:0], keyLen)[:keyLen], r.key
	if err := r.fill(r.key); err != nil {
		return err
	}
	if keyLen < routeBytes+tailBytes || [routeBytes]byte(r.key) != r.route || bytes.Compare(r.before, r.key) >= 0 {
		return fmt.Errorf("%w: a key is out of place", errGarbled)
	}
	valueLen, err := r.readLength(r.longest)
	if err != nil {
		return err
	}
	rest := r.key[routeBytes : keyLen-tailBytes]
	var header [spill.MaxHeader]byte
	r.block = append(r.block, header[:spill.PutHeader(header[:], len(rest)-bytes.Count(rest, []byte{0}), valueLen)]...)
	for zero := bytes.IndexByte(rest, 0); zero >= 0; zero = bytes.IndexByte(rest, 0) {
		if zero+1 == len(rest) || rest[zero+1] != 0xff {
			return fmt.Errorf("%w: a key is not escaped", errGarbled)
		}
		r.block, rest = append(r.block, rest[:zero+1]...), rest[zero+2:]
	}
	r.block = slices.Grow(append(r.block, rest...), valueLen)
	r.block = r.block[:len(r.block)+valueLen]
	return r.fill(r.block[len(r.block)-valueLen:])
}

func (r *receiver) readLength(most memory.Size) (int, error) {
	field, err := r.in.Peek(4)
	if err != nil {
		return 0, cutShort(err)
	}
	n := memory.Size(binary.BigEndian.Uint32(field))
	if n > most {
		return 0, &memory.ShortError{What: "a record", Need: n}
	}
	_, err = r.in.Discard(4)
	return int(n), err
}

func (r *receiver) fill(p []byte) error {
	_, err := io.ReadFull(r.in, p)
	return cutShort(err)
}

// cutShort keeps an end in mid-record from passing for the end of the run.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: it ends inside a record", errGarbled)
	}
	return err
}
