package jsonscan

import (
	"strconv"
	"strings"

	"mrx/internal/base/word"
)

const (
	// mostAmbiguous is the most dots and brackets in a path for which every
	// reading is tried. Each one doubles the readings, so a longer path is
	// either one key or cut at all of them.
	mostAmbiguous = 8
	// fewMembers is the most keys for which a search beats a hash table.
	fewMembers = 8
)

// A node is a place in a JSON value that is wanted or leads to one that is.
type node struct {
	parent   *node
	key      string
	head     uint64 // word.Load(key)
	members  []*node
	byKey    map[string]*node
	lengths  uint64 // a bit for the length of each member's key, modulo 64
	elements map[int]*node
	wanted   bool // a path may end here

	// The place's latest value, and when it was met.
	start, end int
	visit      uint64
}

// current reports whether the node's value is from the latest line, and lies in
// the last of any duplicate keys above it.
func (n *node) current() bool {
	for ; n.parent != nil; n = n.parent {
		if n.visit <= n.parent.visit {
			return false
		}
	}
	return true
}

// member finds the node for an unescaped key, or nil.
func (n *node) member(key string) *node {
	if n.lengths>>(uint(len(key))%64)&1 == 0 {
		return nil
	}
	return n.search(key)
}

func (n *node) search(key string) *node {
	if len(n.members) > fewMembers {
		return n.byKey[key]
	}
	head := word.Load(key)
	for _, m := range n.members {
		if m.head == head && len(m.key) == len(key) && (len(key) <= 8 || m.key == key) {
			return m
		}
	}
	return nil
}

func (n *node) addMember(key string) *node {
	if m := n.byKey[key]; m != nil {
		return m
	}
	if n.byKey == nil {
		n.byKey = map[string]*node{}
	}
	m := &node{parent: n, key: key, head: word.Load(key)}
	n.byKey[key], n.members = m, append(n.members, m)
	n.lengths |= 1 << (len(key) % 64)
	return m
}

func (n *node) addElement(index int) *node {
	if n.elements == nil {
		n.elements = map[int]*node{}
	}
	if n.elements[index] == nil {
		n.elements[index] = &node{parent: n}
	}
	return n.elements[index]
}

// addPath returns the places that path may mean, those with longer keys first.
func (n *node) addPath(path string) []*node {
	every := countCuts(path) <= mostAmbiguous
	places := n.addKeyed(nil, path, every)
	if !every {
		places = append(n.addMember(path).addSteps(nil, "", every), places...)
	}
	if strings.HasPrefix(path, "[") {
		places = n.addSteps(places, path, every)
	}
	return places
}

func countCuts(path string) int { return strings.Count(path, ".") + strings.Count(path, "[") }

// addKeyed adds the readings of a path that starts with a key.
func (n *node) addKeyed(places []*node, path string, every bool) []*node {
	shortest := strings.IndexAny(path, ".[")
	if shortest < 0 {
		shortest = len(path)
	}
	longest := shortest
	if every {
		longest = len(path)
	}
	for end := longest; end >= shortest; end-- {
		rest := path[end:]
		if _, _, indexed := cutIndex(rest); rest == "" || rest[0] == '.' || indexed && end > 0 {
			places = n.addMember(path[:end]).addSteps(places, rest, every)
		}
	}
	return places
}

// addSteps adds the readings of what follows a key or an index.
func (n *node) addSteps(places []*node, path string, every bool) []*node {
	if path == "" {
		n.wanted = true
		return append(places, n)
	}
	if path[0] == '.' {
		return n.addKeyed(places, path[1:], every)
	}
	if index, rest, ok := cutIndex(path); ok {
		return n.addElement(index).addSteps(places, rest, every)
	}
	return places
}

// cutIndex takes [N] from the front of path.
func cutIndex(path string) (index int, rest string, ok bool) {
	inside, rest, closed := strings.Cut(path, "]")
	digits, opened := strings.CutPrefix(inside, "[")
	if !opened || !closed {
		return 0, "", false
	}
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), rest, err == nil
}
