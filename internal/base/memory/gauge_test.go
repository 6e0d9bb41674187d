package memory

import (
	"fmt"
	"testing"
	"testing/fstest"
)

func machine(files map[string]string) fstest.MapFS {
	root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:       8388608 kB\nMemFree:  1024 kB\nMemAvailable:    6291456 kB\n")}}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

func TestGauge(t *testing.T) {
	const v2 = "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
	mib := func(n Size) string { return fmt.Sprintf("%d\n", int64(n*MiB)) }
	for name, c := range map[string]struct {
		files            map[string]string
		total, available Size
	}{
		"no cgroup": {nil, 8 * GiB, 6 * GiB},
		"a container, with files cached and in a tmpfs": {map[string]string{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": v2,
			"sys/fs/cgroup/memory.max": mib(1000), "sys/fs/cgroup/memory.high": "max\n", "sys/fs/cgroup/memory.current": mib(900),
			"sys/fs/cgroup/memory.stat": "file " + mib(500) + "shmem " + mib(200) + "inactive_file " + mib(100) + "active_file " + mib(200),
		}, 1000 * MiB, 400 * MiB},
		"a neighbour in the group above": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "proc/self/mountinfo": v2,
			"sys/fs/cgroup/a/b/memory.high": mib(500), "sys/fs/cgroup/a/b/memory.current": mib(10),
			"sys/fs/cgroup/a/memory.max": mib(1000), "sys/fs/cgroup/a/memory.current": mib(800),
		}, 500 * MiB, 200 * MiB},
		"version 1, mounted from its middle": {map[string]string{
			"proc/self/cgroup":    "4:memory:/docker/c\n1:cpu,cpuacct:/\n0::/\n",
			"proc/self/mountinfo": "40 36 0:36 /docker/c /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n",

			"sys/fs/cgroup/memory/memory.limit_in_bytes": mib(300), "sys/fs/cgroup/memory/memory.usage_in_bytes": mib(250),
			"sys/fs/cgroup/memory/memory.stat": "inactive_file " + mib(1) + "total_inactive_file " + mib(50),
		}, 300 * MiB, 100 * MiB},
		"a limit that the machine cannot honour": {map[string]string{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": v2, "sys/fs/cgroup/memory.max": mib(7168), "sys/fs/cgroup/memory.current": "0\n",
		}, 7 * GiB, 6 * GiB},
	} {
		if g := GaugeOf(machine(c.files)); g.Total() != c.total || g.Start != c.available {
			t.Errorf("%s: %s of %s, want %s of %s", name, g.Start, g.Total(), c.available, c.total)
		}
	}
}

func TestGaugeSeesANeighbourGrow(t *testing.T) {
	root := machine(nil)
	g := GaugeOf(root)
	if !g.Take(GiB, GiB) {
		t.Fatal("refused 1G of 6G")
	}
	root["proc/meminfo"].Data = []byte("MemAvailable: 1048576 kB\n")
	if g.Take(MiB, GiB) {
		t.Error("gave out the reserve")
	}
}

func TestTasksShrinkWithTheMachine(t *testing.T) {
	b := Divide(4*GiB, Reserved{}, 4)
	if got := b.Within(4 * GiB); got != b {
		t.Errorf("with room, the tasks have %s of %s", got.Tasks, b.Tasks)
	}
	if got := b.Within(400 * MiB).Tasks; got > 200*MiB || got < 100*MiB {
		t.Errorf("the tasks take %s of 400M", got)
	}
	if share := b.Within(0).Share(); share.Buffer() < share.Longest {
		t.Errorf("no task can run in %+v", share)
	}
}
