package input

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

// changingW3C returns a log whose fields change places now and then, and its values of cs-a and cs-b.
func changingW3C(random *rand.Rand) (log, want string) {
	var text, values strings.Builder
	names := []string{"cs-a", "cs-b", "cs-c", "cs-d"}
	for i := range 12000 {
		if i == 0 || random.IntN(900) == 0 {
			random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
			fmt.Fprintf(&text, "#Version: 1.0\r\n#Fields: %s\r\n", strings.Join(names, " "))
		}
		fmt.Fprintf(&text, "%s#%d %s#%[2]d %[4]s#%[2]d %[5]s#%[2]d\r\n", names[0], i, names[1], names[2], names[3])
		fmt.Fprintf(&values, "cs-a#%d\tcs-b#%[1]d\n", i)
	}
	return text.String(), values.String()
}

// interleavedCRI returns a log whose streams write between each other's parts, and its streams and messages.
func interleavedCRI(random *rand.Rand) (log, want string) {
	var text strings.Builder
	var messages []string
	unfinished := map[string]int{}
	for i := range 12000 {
		stream, tag := []string{"stdout", "stderr"}[random.IntN(2)], "FFP"[random.IntN(3)]
		fmt.Fprintf(&text, "2024-03-01T12:00:00Z %s %c %d P\n", stream, tag, i)
		at, goesOn := unfinished[stream]
		if !goesOn {
			at, messages = len(messages), append(messages, stream+"\t")
		}
		messages[at] += fmt.Sprintf("%d P", i)
		unfinished[stream] = at
		if tag == 'F' {
			delete(unfinished, stream)
		}
	}
	return text.String(), strings.Join(messages, "\n") + "\n"
}

func TestLinesThatDependOnEarlierOnes(t *testing.T) {
	for fields, generate := range map[string]func(*rand.Rand) (string, string){
		`field("cs-a"), field("cs-b")`: changingW3C,
		"stream, message":              interleavedCRI,
	} {
		dir := t.TempDir()
		log, want := generate(rand.New(rand.NewPCG(1, 2)))
		var archive bytes.Buffer
		packer := gzip.NewWriter(&archive)
		_, err := packer.Write([]byte(log))
		mrxtest.Must(t, err)
		mrxtest.Must(t, packer.Close())
		mrxtest.WriteFile(t, filepath.Join(dir, "a.log"), []byte(log))
		mrxtest.WriteFile(t, filepath.Join(dir, "a.log.gz"), archive.Bytes())
		mrxtest.Run(t, dir, "", "index", "-o", "idx", "a.log")
		for _, way := range [][]string{
			{"a.log"}, {"-"}, {"a.log.gz"}, {"idx"}, {"a.log", "a.log"}, {"a.log", "--local-peers", "2"}, {"-", "--local-peers", "2"},
		} {
			got := mrxtest.Run(t, dir, log, slices.Concat([]string{"run", "--split-size", "5K", "--map", fields}, way)...)
			copies := max(1, strings.Count(strings.Join(way, " "), "a.log"))
			mrxtest.SameText(t, fmt.Sprint(fields, way, got.Stderr), got.Stdout, strings.Repeat(want, copies))
		}
	}
}
