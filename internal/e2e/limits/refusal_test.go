package limits

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/testkit/mrxtest"
	"mrx/internal/value/decimal"
	"mrx/internal/value/jsonscan"
)

// TestLimits runs a job at each limit, and then just past it and far past it.
func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	for name, c := range map[string]struct {
		limit, far int
		job        func(n int) (input, flag, value string)
		says       string
	}{
		"digits": {decimal.MaxDigits, 200_000, func(n int) (string, string, string) {
			return `{"v":` + repeat("7", n) + "}\n", "--reduce", "sum(v)"
		}, `in.jsonl:1: .*1000 digits`},
		"exponent": {decimal.MaxExponent, 999_999_999, func(n int) (string, string, string) {
			return fmt.Sprintf(`{"v":1e%d}`, n), "--reduce", "sum(v)"
		}, `in.jsonl:1: .*exponent`},
		"JSON nesting": {jsonscan.MaxDepth - 1, 100_000, func(n int) (string, string, string) {
			return `{"v":1,"w":` + repeat("[", n) + repeat("]", n) + "}\n", "--map", "v"
		}, `in.jsonl:1: .*(deep|nest)`},
		"brackets": {expr.MaxNesting - 1, 50_000, func(n int) (string, string, string) {
			return `{"v":1}`, "--map", repeat("(", n) + "v" + repeat(")", n)
		}, `deep|nest`},
		"calls": {expr.MaxNesting - 1, 20_000, func(n int) (string, string, string) {
			return `{"v":1}`, "--map", repeat("abs(", n) + "v" + repeat(")", n)
		}, `deep|nest`},
		"reducers": {250, 5000, func(n int) (string, string, string) {
			return `{"v":1}`, "--reduce", mrxtest.Numbered("sum(v + #)", ",", n)
		}, `250 reducers`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, n := range []int{c.limit, c.limit + 2, c.far} {
				input, flag, value := c.job(n)
				mrxtest.Must(t, os.WriteFile(dir+"/in.jsonl", []byte(input), 0o666))
				got := mrxtest.Run(t, dir, "", "run", "--memory", "48M", flag, value, "in.jsonl")
				refused := got.Status > 0 && regexp.MustCompile(c.says).MatchString(got.Stderr) && len(got.Stderr) < 1000
				if n == c.limit && got.Status != 0 || n > c.limit && !refused {
					t.Errorf("at %d: exit %d: %.400s", n, got.Status, got.Stderr)
				}
			}
		})
	}
}

// TestTheSuggestedMemoryIsNear finds that a refusal's --memory does, and that half of it does not.
func TestTheSuggestedMemoryIsNear(t *testing.T) {
	long := "a,1," + strings.Repeat("y", 11<<20) + "\n"
	for name, c := range map[string]struct{ line, input string }{
		"a record":       {"run --key k --reduce sum(n)", "k,n,pad\n" + strings.Repeat("b,2,x\n", 20_000) + long},
		"key and value":  {"run --key pad --reduce last(pad)", "k,n,pad\n" + strings.Repeat("b,2,x\n", 20_000) + long},
		"a first record": {"run --key k --reduce count --format jsonl", `{"k":1,"pad":"` + strings.Repeat("y", 5<<20) + `"}`},
		"columns":        {"run --to jsonl", mrxtest.Numbered("c#", ",", 30_000) + "\n" + mrxtest.Numbered("#", ",", 30_000) + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			mrxtest.Must(t, os.WriteFile(dir+"/in.csv", []byte(c.input), 0o666))
			within := func(limit memory.Size) mrxtest.Outcome {
				return mrxtest.Run(t, dir, "", strings.Fields(fmt.Sprintf("%s -o out --memory %d in.csv", c.line, int64(limit)))...)
			}
			refusal := within(memory.Least).Stderr
			_, text, _ := strings.Cut(refusal, "needs --memory ")
			var asked memory.Size
			mrxtest.Must(t, asked.Set(strings.TrimSpace(text)))
			if got := within(asked); got.Status != 0 {
				t.Errorf("after %s: %s", refusal, got.Stderr)
			}
			if within(asked/2).Status == 0 {
				t.Errorf("half is enough: %s", refusal)
			}
		})
	}
}

func TestCountersAreLimitedForTheWholeJob(t *testing.T) {
	for _, splitSize := range []string{"1K", "1M"} {
		for n, says := range map[int]string{1000: "", 1001: "more than 1000 different counters"} {
			dir := t.TempDir()
			mrxtest.WriteFile(t, dir+"/in", []byte(mrxtest.Numbered("#\n", "", n)))
			got := mrxtest.Run(t, dir, "", "run", "--map-cmd", `sed 's/.*/reporter:counter:g,c&,1/' >&2`, "--split-size", splitSize, "in")
			if (got.Status == 0) != (says == "") || !strings.Contains(got.Stderr, says) {
				t.Errorf("%d counters in splits of %s: exit %d: %.200s", n, splitSize, got.Status, got.Stderr)
			}
		}
	}
}
