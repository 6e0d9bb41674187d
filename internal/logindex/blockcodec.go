package logindex

import (
	"bytes"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"mrx/internal/base/memory"
	"mrx/internal/logindex/linetime"
)

// blockEncoder compresses blocks.
type blockEncoder struct {
	zstd   *zstd.Encoder
	stored []byte
}

// idleCompressors spares each task the making of one.
var idleCompressors sync.Pool

func (c *blockEncoder) free() {
	if c.zstd != nil {
		idleCompressors.Put(c.zstd)
	}
	c.zstd = nil
}

// encode returns a block's stored bytes and its entry, which leaves out the
// lines whose time is inherited. They are counted in heirs.
func (c *blockEncoder) encode(b *block) (stored []byte, entry blockEntry, heirs int64, err error) {
	if c.zstd == nil {
		c.zstd, _ = idleCompressors.Get().(*zstd.Encoder)
	}
	if c.zstd == nil {
		c.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(blockSize), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true))
		if err != nil {
			return nil, entry, 0, err
		}
	}
	e := encoder(b.text)
	e.count(int64(len(b.sources)))
	for _, run := range b.sources {
		e.string(run.name)
		e.count(int64(run.lines))
	}
	unit := linetime.Time(1e9)
	for _, run := range b.times {
		for run.time.Known() && run.time%unit != 0 {
			unit /= 10
		}
	}
	e.count(int64(unit))
	e.count(int64(len(b.times)))
	var last linetime.Time
	for _, run := range b.times {
		switch lines := int64(run.lines); {
		case run.time == linetime.Inherited:
			e.count(lines<<2 + inheritedTime)
			heirs += lines
			continue
		case run.time.Known():
			e.count(lines<<2 + ownTime)
			e.time(run.time/unit - last)
			last = run.time / unit
		default:
			e.count(lines<<2 + noTime)
		}
		entry.add(spanAt(run.time, int64(run.lines)))
	}
	for _, run := range b.sources {
		e.mark(run.label)
	}
	b.text, c.stored = e[:len(b.text)], c.zstd.EncodeAll(e, c.stored[:0])
	entry.size, entry.crc = int64(len(c.stored)), checksum(c.stored)
	entry.bytes, entry.decoded, entry.inherited = int64(len(b.text)), int64(len(e)), linetime.None
	return c.stored, entry, heirs, nil
}

func (e *encoder) mark(from label) {
	if from.computed {
		e.uint(from.log<<1 | 1)
	} else {
		e.uint(from.log << 1)
	}
}

// blockDecoder reads blocks into its own memory.
type blockDecoder struct {
	block
	zstd   *zstd.Decoder
	stored []byte
	long   *memory.Region // holds a long line, which so leaves no garbage
}

// decoderSlack lets the decoder copy in whole words.
const decoderSlack = 32

// release gives back the memory of a long line.
func (c *blockDecoder) release() {
	if c.long != nil {
		c.long.Free()
		c.long, c.stored, c.text = nil, nil, nil
	}
}

// read holds a block until the next read, or release.
func (c *blockDecoder) read(s *segment, entry blockEntry) (err error) {
	if c.release(); entry.isLong() {
		size := int(entry.size + entry.decoded + decoderSlack)
		if c.long, err = memory.NewRegion(size + 64); err != nil {
			return err
		}
		both := memory.Slice[byte](c.long, size)
		c.stored, c.text = both[:0:entry.size], both[entry.size:]
	}
	if c.stored, err = s.read(c.stored, entry.extent); err != nil {
		return err
	}
	if c.zstd == nil {
		c.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true),
			zstd.WithDecoderMaxWindow(uint64(largestBlock)))
		if err != nil {
			return err
		}
	}
	c.reset()
	data, err := c.zstd.DecodeAll(c.stored, slices.Grow(c.text, int(entry.decoded)+decoderSlack))
	if err == nil {
		err = c.parse(data, entry)
	}
	return s.damaged(err)
}

func (b *block) parse(data []byte, entry blockEntry) error {
	if int64(len(data)) != entry.decoded || entry.bytes == 0 || data[entry.bytes-1] != '\n' {
		return errMalformed
	}
	b.text = data[:entry.bytes]
	b.lines = bytes.Count(b.text, []byte{'\n'})
	d := decoder{rest: data[entry.bytes:]}
	named, timed := 0, 0
	for range d.upTo(mostLines) {
		run := sourceRun{label{name: d.string()}, int(d.upTo(mostLines))}
		b.sources, named = append(b.sources, run), named+run.lines
	}
	unit, last := linetime.Time(d.upTo(1e9)), linetime.Time(0)
	for range d.upTo(mostLines) {
		code := d.upTo(mostLines<<2 | inheritedTime)
		run := timeRun{linetime.None, int(code >> 2)}
		switch code & 3 {
		case ownTime:
			last += d.time()
			run.time = last * unit
		case inheritedTime:
			run.time = entry.inherited
		}
		b.times, timed = append(b.times, run), timed+run.lines
	}
	if len(d.rest) > 0 {
		for i := range b.sources {
			mark := d.uint()
			b.sources[i].log, b.sources[i].computed = mark>>1, mark&1 != 0
		}
	}
	d.require(named == b.lines && timed == b.lines && entry.lines == int64(b.lines))
	return d.end()
}
