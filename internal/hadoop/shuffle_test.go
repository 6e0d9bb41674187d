package hadoop

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/job"
	"mrx/internal/plan"
	"mrx/internal/task"
	"mrx/spill"
)

// binaryPartition is Hadoop's BinaryPartitioner over a key's first bytes.
func binaryPartition(key []byte, reducers int) int {
	hash := int32(1)
	for _, b := range key[:routeBytes] {
		hash = 31*hash + int32(int8(b))
	}
	return int(hash&(1<<31-1)) % reducers
}

func TestRoutesReachTheirReducers(t *testing.T) {
	for _, reducers := range []int{1, 2, 3, 31, 32, 961, 1000, 99999, 200000} {
		for reducer := range reducers {
			if digits := route(reducer, reducers); binaryPartition(digits[:], reducers) != reducer {
				t.Fatalf("%x does not lead to reducer %d of %d", digits, reducer, reducers)
			}
		}
	}
}

type record struct{ key, value string }

func sendAll(t *testing.T, out io.Writer, ranges []task.Range, index int, records ...record) {
	s := &sender{out: bufio.NewWriter(out), ranges: ranges, task: index}
	for _, r := range records {
		if err := s.send([]byte(r.key), []byte(r.value)); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.out.Flush(); err != nil {
		t.Fatal(err)
	}
}

func receiveAll(data []byte, reducer, reducers int) (records []record, _ error) {
	r := &receiver{in: bufio.NewReader(bytes.NewReader(data)), route: route(reducer, reducers), longest: memory.MiB}
	for block, err := range spill.Blocks(r, spill.Run{}) {
		if err != nil {
			return nil, err
		}
		for at := 0; at < len(block); {
			key, value, end := spill.Bounds(block, at)
			records, at = append(records, record{string(block[key:value]), string(block[value:end])}), end
		}
	}
	return records, nil
}

func TestShuffledKeyIsAsDocumented(t *testing.T) {
	var out bytes.Buffer
	sendAll(t, &out, make([]task.Range, 1), 1, record{}, record{}, record{"a\x00", "v"})
	if got, want := hex.EncodeToString(out.Bytes()), "00000015"+"000000006100ff0000000000010000000000000002"+"0000000176"; !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want it to end with %s", got, want)
	}
}

func TestShuffleIsAStableSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var all []record
	var samples []task.Sample
	tasks := make([][]record, 300)
	for index := range tasks {
		for i := range 30 {
			key := make([]byte, 1+r.IntN(5))
			for at := range key {
				key[at] = "\x00\x00\x00\x01\xff\n"[r.IntN(6)]
			}
			value := fmt.Sprint(index, i) + strings.Repeat("x", 40000*(r.IntN(1000)/999))
			tasks[index] = append(tasks[index], record{string(key), value})
			samples = append(samples, task.Sample{Cut: task.Cut{Key: string(key), Task: index}, Bytes: 1})
		}
		all = append(all, tasks[index]...)
	}
	// A tenth of the keys are one zero byte, so that key has to be divided.
	stage := &plan.Stage{Shape: plan.Sort, PerKey: job.NoLimit, FromFirst: plan.None, Sides: []*plan.Side{{}}}
	ranges := slices.Collect(task.CutRanges(stage, samples, 0, 10, 1))
	var out bytes.Buffer
	for _, task := range r.Perm(len(tasks)) {
		sendAll(t, &out, ranges, task, tasks[task]...)
	}

	keyOf := func(pair []byte) []byte { return pair[4 : 4+binary.BigEndian.Uint32(pair)] }
	reducers := make([][][]byte, len(ranges))
	for data := out.Bytes(); len(data) > 0; {
		key := keyOf(data)
		size, to := 8+len(key)+int(binary.BigEndian.Uint32(data[4+len(key):])), binaryPartition(key, len(ranges))
		reducers[to], data = append(reducers[to], data[:size]), data[size:]
	}
	var got []record
	for i, pairs := range reducers {
		if len(pairs) < len(all)/11 || len(pairs) > len(all)/9 {
			t.Errorf("reducer %d of %d has %d of the %d records", i, len(ranges), len(pairs), len(all))
		}
		slices.SortFunc(pairs, func(a, b []byte) int { return bytes.Compare(keyOf(a), keyOf(b)) })
		received, err := receiveAll(bytes.Join(pairs, nil), i, len(ranges))
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, received...)
	}
	slices.SortStableFunc(all, func(a, b record) int { return strings.Compare(a.key, b.key) })
	if !slices.Equal(got, all) {
		t.Error("the records are not those of a stable sort")
	}
}

func TestReceiverRefusesWhatWasNotSent(t *testing.T) {
	var one, disordered bytes.Buffer
	sendAll(t, &one, make([]task.Range, 1), 0, record{"a\x00", "value"})
	sendAll(t, &disordered, make([]task.Range, 1), 0, record{"b", ""}, record{"a", ""})
	bad := [][]byte{disordered.Bytes(), bytes.Repeat(one.Bytes(), 2), bytes.Replace(one.Bytes(), []byte{0xff}, []byte{1}, 1), make([]byte, 8)}
	for n := 1; n < one.Len(); n++ {
		bad = append(bad, one.Bytes()[:n])
	}
	for _, data := range bad {
		if _, err := receiveAll(data, 0, 1); !errors.Is(err, errGarbled) {
			t.Errorf("%x: %v", data, err)
		}
	}
	if _, err := receiveAll(one.Bytes(), 0, 2); !errors.Is(err, errGarbled) {
		t.Errorf("another reducer's record: %v", err)
	}
	if _, err := receiveAll([]byte("text, not rawbytes"), 0, 1); !errors.As(err, new(*memory.ShortError)) {
		t.Errorf("a huge length: %v", err)
	}
}
