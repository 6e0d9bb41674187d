package logindex

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/logindex/columns"
	"mrx/internal/logindex/query"
)

func TestRememberedLogsCountTowardsTheLimit(t *testing.T) {
	dir := newFakeDir()
	u, err := Begin(context.Background(), dir, noFiles, ample)
	must(t, err)
	for i := range 60000 {
		u.origins = append(u.origins, &origin{path: fmt.Sprint("/logs/", i), progress: progress{lines: 1}, dating: newOrigin().dating})
	}
	_, err = u.Commit()
	u.Close()
	must(t, err)
	if _, err := Begin(context.Background(), dir, noFiles, Options{Budget: memory.Budget{Total: memory.Least}}); err == nil || !strings.Contains(err.Error(), "needs --memory") {
		t.Fatalf("got %v", err)
	}
}

func TestALongLineIsSearchedInPieces(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	var want string
	for shift := -5; shift <= 1; shift++ {
		front := strings.Repeat(" ", query.PieceSize+shift-1)
		want += front + " WORD\n"
		l.append("app.log", front+" WORD\n"+front+"sword\n"+front+" words\n")
	}
	l.index(dir)
	s := find(t, "word")
	expect(t, dir, s, want)
	l.append("app.log", strings.Repeat(" ", columns.MaxSize)+"word\n")
	l.index(dir)
	s.Memory = BaseMemory
	if _, err := search(dir, s); err == nil || !strings.Contains(err.Error(), "needs --memory") {
		t.Fatalf("got %v", err)
	}
}
