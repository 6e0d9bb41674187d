//go:build services

package remote

import (
	"context"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	"mrx/internal/testkit/servertest"
)

func TestLocalityReadsTheReplicaOnThisMachine(t *testing.T) {
	url := servertest.Shared(t).NewDirectory(servertest.HDFS)
	name := url[strings.LastIndexByte(url, '/'):]
	var dialled []string
	client, err := hdfs.NewClient(hdfs.ClientOptions{
		Addresses: []string{os.Getenv("MRX_NAMENODE")}, User: "root", UseDatanodeHostname: true,
		DatanodeDialFunc: func(ctx context.Context, network, address string) (net.Conn, error) {
			host, port, _ := net.SplitHostPort(address)
			dialled = append(dialled, host)
			return dial(ctx, network, "127.0.0.1:"+port)
		},
	})
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	defer client.Close()
	const block, blocks = 1 << 20, 12
	w, err := client.CreateFile(name, 2, block, 0o644)
	check(err)
	_, err = w.Write(make([]byte, blocks*block-1))
	check(err)
	for err = w.Close(); hdfs.IsErrReplicating(err); {
		err = w.Close()
	}
	check(err)
	if found := Blocks(t.Context(), url); len(found) != blocks || found[1].Start != block || found[blocks-1].End != blocks*block-1 || len(found[0].Replicas) != 2 {
		t.Fatalf("the blocks are %+v", found)
	}

	defer CallHere("")
	for _, host := range []string{"127.0.0.2", "127.0.0.3"} {
		CallHere(host)
		opened, err := client.Open(name)
		check(err)
		_, err = opened.Read(nil)
		check(err)
		dialled = nil
		preferLocalReplicas(opened)
		_, err = io.CopyN(io.Discard, opened, (blocks-1)*block)
		check(err)
		check(opened.Close())
		if !slices.Equal(dialled, slices.Repeat([]string{host}, blocks-1)) {
			t.Errorf("%s has read from %s", host, dialled)
		}
	}
}
