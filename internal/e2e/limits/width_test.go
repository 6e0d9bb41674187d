//go:build linux

package limits

import (
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"mrx/internal/testkit/mrxtest"
)

// TestWidthWithinTheLimit has lines of very many keys, and queries and expressions of very many words.
func TestWidthWithinTheLimit(t *testing.T) {
	dir := newHardDirectory(t)
	for name, text := range map[string]string{
		"words.log":    "level=info ids: " + mrxtest.Numbered("#", " ", 130_000) + "\n",
		"pairs.log":    "level=info " + mrxtest.Numbered("k#=1", " ", 100_000) + "\n",
		"repeats.log":  "level=info" + strings.Repeat(" a", 400_000) + "\n",
		"keys.jsonl":   `{"level":"info",` + mrxtest.Numbered(`"k#":1`, ",", 50_000) + "}\n",
		"repeat.jsonl": `{"level":"info"` + strings.Repeat(`,"a":1`, 150_000) + "}\n",
		"columns.csv":  "level," + mrxtest.Numbered("c#", ",", 200_000) + "\n",
		"rows.csv":     "n,at\n" + mrxtest.Numbered("#,2026-03-01", "\n", 2000) + "\n",
		"ips.log":      mrxtest.Numbered("ip#", "\n", 100),
	} {
		mrxtest.Must(t, os.WriteFile(dir.path+"/"+name, []byte(text), 0o666))
	}
	if got := mrxtest.Run(t, dir.path, "", "index", "-o", "ips", "ips.log"); got.Status != 0 {
		t.Fatal(got.Stderr)
	}
	const group, index = "run --bare --to tsv --key level --reduce count ", "index -o OUT --time level "
	for name, c := range map[string]struct{ line, prints, refusal string }{
		"words":             {line: group + "words.log", prints: "info\t1\n"},
		"pairs":             {line: group + "pairs.log", prints: "info\t1\n"},
		"repeated words":    {line: group + "repeats.log", prints: "info\t1\n"},
		"keys":              {line: group + "keys.jsonl", prints: "info\t1\n"},
		"repeated keys":     {line: group + "repeat.jsonl", prints: "info\t1\n"},
		"index of keys":     {line: index + "keys.jsonl words.log"},
		"index of table":    {line: index + "columns.csv", refusal: "a record"},
		"a list":            {line: "run --reduce count --where " + mrxtest.Numbered(`line==\"ip#\"`, "||", 3000) + " ips.log", prints: "100\n"},
		"a vast list":       {line: "run --reduce count" + strings.Repeat(" --where "+mrxtest.Numbered(`line!=\"#\"`, "&&", 8000), 3) + " ips.log", refusal: "terms"},
		"vast stages":       {line: "run --map " + mrxtest.Numbered("$#", ",", 16_000) + strings.Repeat(" then --order $1", 3) + " ips.log", refusal: "columns or more"},
		"filter and stages": {line: "run --reduce count --where " + mrxtest.Numbered(`line!~\"w#\"`, "&&", 700) + strings.Repeat(" then --order 'count desc'", 9) + " ips.log", prints: "100\n"},
		"vast late fields":  {line: "run" + strings.Repeat(" --order $1 then", 4) + " --map concat(" + mrxtest.Numbered("$#", ",", 7000) + ") ips.log", refusal: "columns or more"},
		"vast truths":       {line: "run --limit 1" + strings.Repeat(" --map "+mrxtest.Numbered("n==#", ",", 10_000), 4) + " rows.csv", refusal: "terms"},
		"vast check":        {line: "sort -c --by " + mrxtest.Numbered("n+#", ",", 12_000) + " rows.csv", refusal: "terms"},
		"long time":         {line: "index -o OUT --time if(" + mrxtest.Numbered("n>#", "||", 600) + ",at,at) rows.csv"},
		"vast time":         {line: "index -o OUT --time if(" + mrxtest.Numbered("n==#", "||", 12_000) + ",at,at) rows.csv", refusal: "terms"},
		"time by pattern":   {line: `index -o OUT --time 'if(match(n, "(` + wordList(11_000) + `)") == "", at, at)' rows.csv`, refusal: "regular expressions"},
		"search":            {line: "search ips --count " + mrxtest.Numbered("ip#", " OR ", 20_000), prints: "100\n"},
		"vast search":       {line: "search ips --count ip1 OR " + mrxtest.Numbered("#", " OR ", 35_000), refusal: "a query of 70001 words"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			job := memoryCase{line: c.line}
			got := job.runWithin(t, dir, "32M")
			if asked := job.asked(t, got, "32M"); c.refusal != "" {
				if asked == "" || !strings.Contains(got.Stderr, c.refusal) || c.refusal != "a record" && strings.Contains(got.Stderr, "a record") {
					t.Fatalf("it is not refused for its width: %.300s", got.Stderr)
				}
				got = job.runWithin(t, dir, asked)
				if got.Status != 0 {
					t.Errorf("with %s: %.300s", asked, got.Stderr)
				}
			} else if got.Status != 0 || got.Stdout != fmt.Sprint(crc32.ChecksumIEEE([]byte(c.prints))) {
				t.Errorf("it did not print %q: exit %d: %.300s", c.prints, got.Status, got.Stderr)
			}
		})
	}
}
