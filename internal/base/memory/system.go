package memory

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	physical "github.com/pbnjay/memory"
)

// system is where Linux tells of its memory. Without those files, as on macOS,
// all of the memory counts as available.
type system struct {
	root    fs.FS
	total   Size
	cgroups []cgroup // those that hold the process and limit it
}

// cgroup is a directory of the memory controller.
type cgroup struct {
	dir string
	controller
}

// controller has the names that differ between the versions of cgroups.
type controller struct {
	limits     []string
	usage      string
	statPrefix string // of the figures that count the groups below as well
}

func findSystem(root fs.FS) system {
	s := system{root: root}
	var known bool
	if s.total, known = lookUpSize(s.read("proc/meminfo"), "MemTotal:"); !known {
		s.total = Size(physical.TotalMemory())
	}
	ram := s.total
	for _, group := range s.enclosingCgroups() {
		if limit, limited := s.limit(group); limited && limit < ram {
			s.cgroups, s.total = append(s.cgroups, group), min(s.total, limit)
		}
	}
	return s
}

// enclosingCgroups lists the process's own group and those above it, as far as they are mounted.
func (s system) enclosingCgroups() (groups []cgroup) {
	var v1, v2 string
	for line := range strings.Lines(s.read("proc/self/cgroup")) {
		switch parts := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3); {
		case len(parts) < 3:
		case parts[1] == "":
			v2 = parts[2]
		case namesMemory(parts[1]):
			v1 = parts[2]
		}
	}
	for line := range strings.Lines(s.read("proc/self/mountinfo")) {
		// ID PARENT DEVICE ROOT MOUNTPOINT ... - TYPE SOURCE OPTIONS
		front, back, _ := strings.Cut(line, " - ")
		mount, kind := strings.Fields(front), strings.Fields(back)
		var own string
		var names controller
		switch {
		case len(mount) < 5 || len(kind) < 3:
			continue
		case kind[0] == "cgroup2":
			// Above memory.high a process is not killed, but it all but stands still.
			own, names = v2, controller{[]string{"memory.max", "memory.high"}, "memory.current", ""}
		case kind[0] == "cgroup" && namesMemory(kind[2]):
			own, names = v1, controller{[]string{"memory.limit_in_bytes"}, "memory.usage_in_bytes", "total_"}
		default:
			continue
		}
		below, err := filepath.Rel(mount[3], own)
		if err != nil || !filepath.IsLocal(below) {
			continue
		}
		for ; ; below = path.Dir(below) {
			groups = append(groups, cgroup{path.Join(".", mount[4], below), names})
			if below == "." {
				break
			}
		}
	}
	return groups
}

func namesMemory(list string) bool { return slices.Contains(strings.Split(list, ","), "memory") }

func (s system) available() Size {
	available, known := lookUpSize(s.read("proc/meminfo"), "MemAvailable:")
	if !known {
		available = s.total
	}
	for _, group := range s.cgroups {
		limit, limited := s.limit(group)
		if !limited {
			continue
		}
		used, _ := parseSize(s.read(path.Join(group.dir, group.usage)))
		// Files in a tmpfs are in none of these: the kernel cannot drop them.
		stat := s.read(path.Join(group.dir, "memory.stat"))
		for _, name := range []string{"active_file", "inactive_file", "slab_reclaimable"} {
			droppable, _ := lookUpSize(stat, group.statPrefix+name)
			used -= droppable
		}
		available = min(available, limit-max(used, 0))
	}
	return max(available, 0)
}

func (s system) limit(group cgroup) (least Size, limited bool) {
	for _, name := range group.limits {
		if limit, set := parseSize(s.read(path.Join(group.dir, name))); set && (!limited || limit < least) {
			least, limited = limit, true
		}
	}
	return least, limited
}

// read gives "" for a file that this system lacks.
func (s system) read(name string) string {
	text, _ := fs.ReadFile(s.root, name)
	return string(text)
}

// lookUpSize finds the line "NAME NUMBER" in a table.
func lookUpSize(table, name string) (Size, bool) {
	for line := range strings.Lines(table) {
		if rest, found := strings.CutPrefix(line, name+" "); found {
			return parseSize(rest)
		}
	}
	return 0, false
}

func parseSize(text string) (Size, bool) {
	digits, inKiB := strings.CutSuffix(strings.TrimSpace(text), " kB")
	n, err := strconv.ParseInt(digits, 10, 64)
	if inKiB {
		return Size(n) * KiB, err == nil
	}
	return Size(n), err == nil
}
