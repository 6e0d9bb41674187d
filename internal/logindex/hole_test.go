package logindex

import (
	"strings"
	"testing"
)

func TestHolesOfAnySizeGiveTheSameLines(t *testing.T) {
	for _, size := range []int{leastHole, 5000, 9 << 20} {
		hole := strings.Repeat("\x00", size)
		for _, c := range [][3]string{
			{"_a\n", "b\n", "a\nb\n"},
			{"a\n_b\nc_d", "e\n", "a\nb\nc\nde\n"},
			{"a_b\n", "c\n", "a\nb\nc\n"},
			{"a\nb_", "c\n", "a\nb\nc\n"},
			{"a\n_", "b\x00c\n", "a\nb\x00c\n"},
			{"_", "a\n", "a\n"},
		} {
			l, dir := newLogs(t), newFakeDir()
			l.put("app.log", strings.ReplaceAll(c[0], "_", hole))
			l.index(dir)
			l.append("app.log", c[1])
			l.index(dir)
			l.compress("app.log", "app.log.gz")
			l.index(dir)
			if got, err := search(dir, Search{}); err != nil || got != c[2] {
				t.Errorf("%q with holes of %d gave %.40q, %v", c, size, got, err)
			}
			must(t, verify(dir))
		}
	}
}

func TestAHoleThatIsFilledLater(t *testing.T) {
	l, dir := newLogs(t), newFakeDir()
	for _, text := range []string{"a\nb", "a\nbc\nd\n"} {
		l.put("app.log", text+strings.Repeat("\x00", 4096-len(text)))
		l.index(dir)
	}
	expect(t, dir, Search{}, "a\nbc\nd\n")
}
