//go:build services

package hadoop

import (
	"testing"

	"mrx/internal/testkit/mrxtest"
)

func TestHadoopEngineJoinsInAnyStage(t *testing.T) {
	useLocalRunner(t)
	files := map[string][]byte{
		"left.csv":  []byte("id,v\n" + mrxtest.Numbered("#,1#\n", "", 9000)),
		"small.csv": []byte("id,name\n" + mrxtest.Numbered("#0,n#\n", "", 2000)),
		"large.csv": []byte("id,name\n" + mrxtest.Numbered("#0,a name that is too long for a table #\n", "", 200_000)),
	}
	for _, c := range []engineCase{
		{name: "hash table", line: "run --join small.csv --on id --how left --map 'id, v, name' left.csv", only: "--split-size 50K"},
		{name: "hash table after a reduce", line: "run --key id --reduce 'n = count' left.csv then --join small.csv --on id --map 'name, n'"},
		{name: "shuffle", line: "run --memory 64M --join large.csv --on id --map 'id, v, name' left.csv", only: "--hadoop-reducers 3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if got := c.compare(t, files); got.stats.Peers[0].Reduces == 0 != (c.name == "hash table") {
				t.Errorf("the job had %d reducers", got.stats.Peers[0].Reduces)
			}
		})
	}
}
