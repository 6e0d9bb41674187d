package command

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mrx/internal/base/memory"
	"mrx/internal/job"
)

func shellCall(text string) Call {
	return Call{Command: &job.Command{Text: text, Args: Shell(text)}, Role: "the command", Input: "a test", Longest: memory.MiB, Report: new(Report)}
}

func feedNothing(*bufio.Writer) error { return nil }
func takeAll([]string) error          { return nil }

func TestAllThreePipesFlowTogether(t *testing.T) {
	const sent = 300000
	call, received := shellCall(`awk '{ print; print "reporter:counter:g,lines,1" | "cat >&2" }'`), 0
	err := new(Workspace).Run(t.Context(), call, func(w *bufio.Writer) error {
		_, err := w.WriteString(strings.Repeat("a line\n", sent))
		return err
	}, func(lines []string) error {
		received += len(lines)
		return nil
	})
	if err != nil || received != sent || call.Report.Counters["g.lines"] != sent {
		t.Errorf("got %d lines, %v, %v", received, call.Report, err)
	}
}

func TestEitherSideStopsTheCommand(t *testing.T) {
	enough := errors.New("enough")
	if err := new(Workspace).Run(t.Context(), shellCall("sleep 300"), func(*bufio.Writer) error { return enough }, takeAll); !errors.Is(err, enough) {
		t.Errorf("feed: got %v", err)
	}
	if err := new(Workspace).Run(t.Context(), shellCall("yes"), feedNothing, func([]string) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("take: got %v", err)
	}
}

func TestAPassedDeadlineLosesNothing(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer closeAll([]*os.File{reader, writer})
	if _, err := writer.WriteString("unread"); err != nil || reader.SetReadDeadline(time.Unix(1, 0)) != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(&output{file: reader}); string(got) != "unread" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyWellFormedReportsCount(t *testing.T) {
	const malformed = "reporter:counter:a,b, 1\nreporter:counter:a,1\nreporter:counter:a,b,c,1\n reporter:counter:a,b,1\n"
	var r Report
	err := r.listen(strings.NewReader("reporter:counter: a,b,5 \r\nreporter:status:x\n"+malformed+"reporter:counter:a,b,-2"), "reporter:")
	if err != nil || !maps.Equal(r.Counters, map[string]int64{"a.b": 3}) || r.Log != malformed {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestCountersAreBounded(t *testing.T) {
	err := new(Workspace).Run(t.Context(), shellCall(`awk 'BEGIN { for (;;) print "reporter:counter:g," n++ ",1" }' >&2`), feedNothing, takeAll)
	if err == nil || !strings.Contains(err.Error(), "different counters") {
		t.Errorf("got %v", err)
	}
}

func TestAnArchiveStaysInItsDirectory(t *testing.T) {
	scratch := t.TempDir()
	for _, entries := range [][]tar.Header{
		{{Name: "../../../escaped", Typeflag: tar.TypeReg}},
		{{Name: "link", Typeflag: tar.TypeSymlink, Linkname: scratch}, {Name: "link/escaped", Typeflag: tar.TypeReg}},
	} {
		var archive bytes.Buffer
		writer := tar.NewWriter(&archive)
		for _, entry := range entries {
			if err := writer.WriteHeader(&entry); err != nil {
				t.Fatal(err)
			}
		}
		writer.Close()
		w := Workspace{Scratch: []string{scratch}, Files: []job.File{{Name: "a", Data: archive.Bytes(), Unpack: ".tar"}}}
		err := w.Run(t.Context(), shellCall("true"), feedNothing, takeAll)
		w.Close()
		if _, missing := os.Stat(filepath.Join(scratch, "escaped")); err == nil || missing == nil {
			t.Errorf("%s was unpacked: %v", entries[0].Name, err)
		}
	}
}
