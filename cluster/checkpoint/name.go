package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/murmur3"

	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/split"
)

const (
	jobBytes  = 8
	taskBytes = 16
)

// A name is the front of a job's digest, and a hash of that digest and of all else
// that one task's result depends on. The limits are left out: see Piece.Restore.
type name [jobBytes + taskBytes]byte

func (n name) job() [jobBytes]byte { return [jobBytes]byte(n[:]) }

// String is the name of a piece's file. The underscore hides it from a job whose input holds the directory.
func (n name) String() string { return "_" + hex.EncodeToString(n[:]) }

func parseName(text string) (n name, ok bool) {
	digits, hidden := strings.CutPrefix(text, "_")
	decoded, err := hex.DecodeString(digits)
	copy(n[:], decoded)
	return n, hidden && err == nil && len(decoded) == len(n)
}

// jobDigest covers what all of a job's tasks depend on. The plan is a pure function
// of the job and its inputs' layouts, so those stand for it.
func jobDigest(p *plan.Plan) (digest [sha256.Size]byte, _ error) {
	h := sha256.New()
	program, err := build()
	if err != nil {
		return digest, fmt.Errorf("--checkpoint must read this program, to tell it from other builds: %w", err)
	}
	j, inputs := p.Job, slices.Clone(p.Inputs)
	j.CountsLoneRight = false // see tablesOf
	if j.SpillCodec != job.SpillZstd {
		j.SpillCodec = "" // each block names its codec, and only that one needs memory set aside
	}
	if p.Parquet == nil || p.Stages[len(p.Stages)-1].Shape != plan.Map {
		j.Writing.EncoderMemory = 0 // which follows the free memory, and no map has used
	}
	for i := range inputs {
		inputs[i].Table = min(inputs[i].Table, 1) // the method of the join
	}
	describe(h, program, machine(), j, inputs)
	describeZone(h, j.Calendar().Zone)
	return [sha256.Size]byte(h.Sum(nil)), nil
}

// sideOf is a side of a stage.
type sideOf struct{ stage, side int }

// tables is the hash tables in which a side's tasks look rows up.
type tables struct {
	digest  [sha256.Size]byte
	settled bool // all their files were, before any was read
}

func (c *Checkpoint) tablesOf(side *plan.Side) tables {
	h, settled := sha256.New(), true
	var addStage func(int)
	addStage = func(stage int) {
		for _, read := range c.Plan.Stages[stage].Reads() {
			addStage(read)
		}
		for _, side := range c.Plan.Stages[stage].Sides {
			if input := side.Source().From.Input; input != plan.None {
				for _, file := range c.Inputs[input].All() {
					describe(h, input)
					c.describeFile(h, file, false)
					settled = settled && c.settled(file)
				}
			}
		}
	}
	for ; side.Lookup != nil; side = side.Lookup.Left {
		describe(h, c.Plan.Job.CountsLoneRight)
		addStage(side.Lookup.Table)
	}
	return tables{[sha256.Size]byte(h.Sum(nil)), settled}
}

func (c *Checkpoint) nameOf(t *task.Spec) (n name) {
	h, stage := sha256.New(), c.Plan.Stages[t.Stage]
	side := stage.Sides[t.Side]
	describe(h, c.digest, t.Stage, t.Side, c.tables[sideOf{t.Stage, t.Side}].digest)
	if side.Ordinal != plan.None {
		describe(h, t.Index) // its rows are numbered from that
	}
	for _, piece := range t.Split.Pieces {
		c.describeFile(h, piece.File, stage.Sampling != nil)
		// A guessed start is replaced by the true one, so a stretch is known by its end and its size.
		if describe(h, piece.End, piece.Continues); piece.Continues {
			describe(h, c.Stretch(side.Source().From.Input, piece.File))
		}
	}
	copy(n[:jobBytes], c.digest[:])
	copy(n[jobBytes:], h.Sum(nil))
	return n
}

// describeFile leaves out a file's place in the input, unless a sample is drawn by that.
func (c *Checkpoint) describeFile(w io.Writer, file split.File, sampled bool) {
	if !sampled {
		file.Index = 0
	}
	if file.Peer > 0 {
		describe(w, c.Peers[file.Peer-1])
		file.Peer = -1
	}
	describe(w, file)
}

// describe writes values so that only equal ones look alike. It goes by reflection
// so that no field which a job or a layout gains can be forgotten here. JSON would
// lose bytes that are not UTF-8, and gob's output depends on what else was encoded.
func describe(w io.Writer, values ...any) {
	for _, v := range values {
		describeValue(w, reflect.ValueOf(v))
	}
}

func describeValue(w io.Writer, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if fmt.Fprintf(w, "%t,", v.IsNil()); !v.IsNil() {
			describeValue(w, v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			describeValue(w, v.Field(i))
		}
	case reflect.Slice:
		fmt.Fprintf(w, "%t,%d,", v.IsNil(), v.Len())
		for i := range v.Len() {
			describeValue(w, v.Index(i))
		}
	default:
		fmt.Fprintf(w, "%#v,", v)
	}
}

// build is a hash of the program, since builds of one version may differ.
var build = sync.OnceValues(func() (string, error) {
	program, err := os.Open("/proc/self/exe") // which is this one even after an upgrade
	if err != nil {
		path, _ := os.Executable()
		if program, err = os.Open(path); err != nil {
			return "", err
		}
	}
	defer program.Close()
	h := murmur3.New128()
	_, err = io.Copy(h, program)
	return string(h.Sum(nil)), err
})

// machine tells apart those on which the same device and inode are different files.
func machine() string {
	if id, _ := os.ReadFile("/etc/machine-id"); len(bytes.TrimSpace(id)) > 0 {
		return string(id)
	}
	host, _ := os.Hostname()
	return host
}

// describeZone lists a zone's rules, which an update of the system may change under the same name.
func describeZone(w io.Writer, zone *time.Location) {
	if zone == nil {
		return
	}
	for at := time.Date(1800, 1, 1, 0, 0, 0, 0, zone); !at.IsZero() && at.Year() < 2100; {
		abbreviation, offset := at.Zone()
		describe(w, at.Unix(), abbreviation, offset)
		_, end := at.ZoneBounds()
		if !end.IsZero() && !end.After(at) {
			end = at.Add(24 * time.Hour)
		}
		at = end
	}
}
