package logindex

import (
	"cmp"
	"slices"
	"sort"

	"mrx/internal/storage"
)

// Logs are looked up in sorted lists, which take a tenth of the memory of maps.

// inode is what a file stays while it is written to. For a remote one that is its
// name, and a member of a zip archive adds its own to the archive's inode.
type inode struct {
	device, number uint64
	name           string
}

func inodeOf(file storage.File) inode {
	if file.ID.Inode == 0 && file.Remote() {
		return inode{name: file.Name}
	}
	return inode{device: file.ID.Device, number: file.ID.Inode, name: file.Name[len(file.OnDisk().Name):]}
}

func (a inode) compare(b inode) int {
	return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.device, b.device), cmp.Compare(a.name, b.name))
}

func (s sum) compare(b sum) int {
	return cmp.Or(cmp.Compare(s.size, b.size), cmp.Compare(s.ieee, b.ieee), cmp.Compare(s.cas, b.cas))
}

// sorted returns the origins that are wanted, in an order.
func sorted(origins []*origin, wanted func(*origin) bool, order func(a, b *origin) int) []*origin {
	list := slices.DeleteFunc(slices.Clone(origins), func(o *origin) bool { return !wanted(o) })
	slices.SortStableFunc(list, order)
	return list
}

// matchInodes returns the files that are not empty, each once however many names
// it has, and with the latest log that was seen in its inode.
func matchInodes(files []storage.File, origins []*origin) []source {
	origins = sorted(origins, func(o *origin) bool { return !o.stream }, func(a, b *origin) int {
		return cmp.Or(inodeOf(a.file()).compare(inodeOf(b.file())), cmp.Compare(a.id.Changed, b.id.Changed))
	})
	order := make([]int, len(files))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(inodeOf(files[a]).compare(inodeOf(files[b])), a-b) })
	sources := make([]source, len(files))
	var last *storage.File
	for _, i := range order {
		file, key := &files[i], inodeOf(files[i])
		if file.Size == 0 && !file.Stream || last != nil && inodeOf(*last) == key {
			continue
		}
		sources[i].file, last = file, file
		for ; len(origins) > 0 && inodeOf(origins[0].file()).compare(key) <= 0; origins = origins[1:] {
			if inodeOf(origins[0].file()) == key && !file.Stream {
				sources[i].origin = origins[0]
			}
		}
	}
	return slices.DeleteFunc(sources, func(s source) bool { return s.file == nil })
}

// unclaimed is the origins that their own inode did not take.
type unclaimed struct {
	byHead []*origin // one for each head and size
	// byContent has, among equals, the taken ones first.
	byContent []*origin
}

func listUnclaimed(origins []*origin) unclaimed {
	wanted := func(o *origin) bool { return !o.stream && !o.taken }
	byHead := func(a, b *origin) int {
		return cmp.Or(a.firmHead().compare(b.firmHead()), cmp.Compare(a.all.size, b.all.size))
	}
	return unclaimed{
		slices.CompactFunc(sorted(origins, wanted, byHead), func(a, b *origin) bool { return byHead(a, b) == 0 }),
		sorted(origins, wanted, func(a, b *origin) int { return a.all.compare(b.all) }),
	}
}

// firmHead is the head, or nothing if the first line may yet grow.
func (o *origin) firmHead() sum {
	if o.whole.size == 0 {
		return sum{}
	}
	return o.head
}

// sizes returns, in order, the sizes of the origins that a text with this head may start with.
func (l unclaimed) sizes(head sum) (sizes []int64) {
	for _, head := range [...]sum{head, {}} {
		at, _ := slices.BinarySearchFunc(l.byHead, head, func(o *origin, head sum) int { return o.firmHead().compare(head) })
		for ; at < len(l.byHead) && l.byHead[at].firmHead() == head; at++ {
			sizes = append(sizes, l.byHead[at].all.size)
		}
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

// with returns the origins that have these contents and are not taken.
func (l unclaimed) with(contents sum) []*origin {
	list := l.byContent
	list = list[:sort.Search(len(list), func(i int) bool { return list[i].all.compare(contents) > 0 })]
	return list[sort.Search(len(list), func(i int) bool { return list[i].all == contents && !list[i].taken }):]
}
