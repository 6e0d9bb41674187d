package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"mrx/internal/base/memory"
	"mrx/internal/lang/expr"
	"mrx/internal/plan"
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
		"reducers": {plan.MostReducers, 5000, func(n int) (string, string, string) {
			return `{"v":1}`, "--reduce", numbered("sum(v + #)", ",", n)
		}, `250 reducers`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, n := range []int{c.limit, c.limit + 2, c.far} {
				input, flag, value := c.job(n)
				must(t, os.WriteFile(dir+"/in.jsonl", []byte(input), 0o666))
				got := runMrx(t, dir, "", "run", "--memory", "48M", flag, value, "in.jsonl")
				refused := got.status > 0 && regexp.MustCompile(c.says).MatchString(got.stderr) && len(got.stderr) < 1000
				if n == c.limit && got.status != 0 || n > c.limit && !refused {
					t.Errorf("at %d: exit %d: %.400s", n, got.status, got.stderr)
				}
			}
		})
	}
}

// numbered joins n copies of a pattern, each with its number for every #.
func numbered(pattern, separator string, n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(pattern, "#", fmt.Sprint(i+1))
	}
	return strings.Join(items, separator)
}

// TestTheSuggestedMemoryIsNear finds that a refusal's --memory does, and that half of it does not.
func TestTheSuggestedMemoryIsNear(t *testing.T) {
	long := "a,1," + strings.Repeat("y", 11<<20) + "\n"
	for name, c := range map[string]struct{ line, input string }{
		"a record":       {"run --key k --reduce sum(n)", "k,n,pad\n" + strings.Repeat("b,2,x\n", 20_000) + long},
		"key and value":  {"run --key pad --reduce last(pad)", "k,n,pad\n" + strings.Repeat("b,2,x\n", 20_000) + long},
		"a first record": {"run --key k --reduce count --format jsonl", `{"k":1,"pad":"` + strings.Repeat("y", 5<<20) + `"}`},
		"columns":        {"run --to jsonl", numbered("c#", ",", 30_000) + "\n" + numbered("#", ",", 30_000) + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			must(t, os.WriteFile(dir+"/in.csv", []byte(c.input), 0o666))
			within := func(limit memory.Size) outcome {
				return runMrx(t, dir, "", strings.Fields(fmt.Sprintf("%s -o out --memory %d in.csv", c.line, int64(limit)))...)
			}
			refusal := within(memory.Least).stderr
			_, text, _ := strings.Cut(refusal, "needs --memory ")
			var asked memory.Size
			must(t, asked.Set(strings.TrimSpace(text)))
			if got := within(asked); got.status != 0 {
				t.Errorf("after %s: %s", refusal, got.stderr)
			}
			if within(asked/2).status == 0 {
				t.Errorf("half is enough: %s", refusal)
			}
		})
	}
}

func TestCountersAreLimitedForTheWholeJob(t *testing.T) {
	for _, splitSize := range []string{"1K", "1M"} {
		for n, says := range map[int]string{1000: "", 1001: "more than 1000 different counters"} {
			dir := t.TempDir()
			writeFile(t, dir+"/in", []byte(numbered("#\n", "", n)))
			got := runMrx(t, dir, "", "run", "--map-cmd", `sed 's/.*/reporter:counter:g,c&,1/' >&2`, "--split-size", splitSize, "in")
			if (got.status == 0) != (says == "") || !strings.Contains(got.stderr, says) {
				t.Errorf("%d counters in splits of %s: exit %d: %.200s", n, splitSize, got.status, got.stderr)
			}
		}
	}
}
