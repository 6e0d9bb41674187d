package remote

import (
	"context"
	"io"
	"net"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/colinmarc/hdfs/v2"
)

// Block is a stretch of a file, and the DataNodes that have it.
type Block struct {
	Start, End int64
	Replicas   []DataNode
}

// DataNode is a host as it has registered with HDFS.
type DataNode struct{ Name, IP string }

// Machine is all the names and addresses of one host.
type Machine []string

// Runs reports whether a DataNode is on the machine.
func (m Machine) Runs(node DataNode) bool {
	return slices.ContainsFunc(m, func(name string) bool { return name == node.IP || strings.EqualFold(name, node.Name) })
}

var here struct {
	sync.Mutex
	own   Machine
	alias string
}

// CallHere adds the name by which YARN or a coordinator knows this machine.
func CallHere(alias string) {
	here.Lock()
	defer here.Unlock()
	here.alias = alias
}

// Here is this machine, as far as it can be told.
func Here() Machine {
	here.Lock()
	defer here.Unlock()
	if here.own == nil {
		if name, err := os.Hostname(); err == nil {
			here.own = Machine{name}
		}
		addresses, _ := net.InterfaceAddrs() // without them, reads are only slower
		for _, address := range addresses {
			// Every machine has the loopback addresses, so they tell nothing.
			if network, ok := address.(*net.IPNet); ok && !network.IP.IsLoopback() {
				here.own = append(here.own, network.IP.String())
			}
		}
	}
	if here.alias == "" {
		return here.own
	}
	return append(slices.Clip(here.own), here.alias)
}

// Blocks returns a file's blocks in order. It returns none if the file is not in HDFS,
// is erasure-coded, or cannot be looked up at once: whoever reads it will say why.
func Blocks(ctx context.Context, url string) []Block {
	s, at, err := reach(url)
	c, isHDFS := s.(*cluster)
	if err != nil || !isHDFS {
		return nil
	}
	session, err := c.borrow(ctx)
	if err != nil {
		return nil
	}
	blocks, err := session.blocks(at.hdfsPath())
	session.giveBack(!isTransient(explainHDFS(err)))
	return blocks
}

func (s *session) blocks(name string) (blocks []Block, _ error) {
	info, err := s.Stat(name)
	if err != nil || isErasureCoded(info) {
		return nil, err
	}
	if statusOf(info).GetFileEncryptionInfo() != nil {
		name = rawRoot + name // or the library would call on the key server
	}
	opened, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	if _, err := opened.Read(nil); err != nil && err != io.EOF { // this fetches them
		return nil, err
	}
	for _, located := range locatedBlocks(opened, noStatus.GetLocations().GetBlocks()) {
		block := Block{Start: int64(located.GetOffset()), End: int64(located.GetOffset() + located.GetB().GetNumBytes())}
		for _, replica := range located.GetLocs() {
			if node := (DataNode{replica.GetId().GetHostName(), replica.GetId().GetIpAddr()}); !slices.Contains(block.Replicas, node) {
				block.Replicas = append(block.Replicas, node)
			}
		}
		blocks = append(blocks, block)
	}
	return blocks, nil
}

// preferLocalReplicas has a file, whose blocks have been fetched, read from this machine's
// DataNode where it can be. The NameNode sorts replicas so too, but it knows a machine
// only by the address from which that has called.
func preferLocalReplicas(opened *hdfs.FileReader) {
	machine := Here()
	for _, located := range locatedBlocks(opened, noStatus.GetLocations().GetBlocks()) {
		for i, replica := range located.Locs {
			if machine.Runs(DataNode{replica.GetId().GetHostName(), replica.GetId().GetIpAddr()}) {
				located.Locs[0], located.Locs[i] = replica, located.Locs[0]
			}
		}
	}
}

var noStatus *hdfs.FileStatus

// locatedBlocks returns the reader's own list, for which the library has no method.
// Its type is internal to the library, and so is named by example.
func locatedBlocks[List any](opened *hdfs.FileReader, none List) List {
	field := reflect.ValueOf(opened).Elem().FieldByName("blocks")
	if !field.IsValid() || field.Type() != reflect.TypeFor[List]() {
		return none
	}
	return *(*List)(field.Addr().UnsafePointer())
}
