package hadoop

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestTranscriptOfAFailedJob(t *testing.T) {
	const attempt = `2027-01-01 04:10:31,000 INFO mapreduce.Job: Task Id : attempt_17_0003_m_000000_0, Status : FAILED
Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 126
	at org.apache.hadoop.streaming.PipeMapRed.waitOutputThreads(PipeMapRed.java:326)

`
	const log = `packageJobJar: [] [hadoop-streaming-3.4.2.jar] tmpDir=null
2027-01-01 04:10:20,000 INFO mapreduce.JobSubmitter: Submitting tokens for job: job_17_0003
2027-01-01 04:10:30,000 INFO mapreduce.Job:  map 0% reduce 0%
` + attempt + attempt + `2027-01-01 04:10:40,000 INFO mapreduce.Job: Job job_17_0003 failed with state FAILED due to: Task failed
2027-01-01 04:10:41,000 INFO mapreduce.Job: Counters: 1
	Job Counters
		Failed map tasks=2`
	var shown []string
	script := &transcript{show: func(line string) { shown = append(shown, line) }}
	if _, err := io.Copy(script, iotest.OneByteReader(strings.NewReader(log))); err != nil {
		t.Fatal(err)
	}
	script.flush()
	if script.id != "job_17_0003" || !script.over || script.failedAttempts != 2 {
		t.Errorf("got %+v", script)
	}
	if len(shown) != 5 || !slices.Contains(shown, "map 0% reduce 0%") || shown[4] != "counters:\n  Job Counters\n    Failed map tasks=2" {
		t.Errorf("shown: %q", shown)
	}
	const want = `job_17_0003 has failed (exit status 1)
  Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 126
  Job job_17_0003 failed with state FAILED due to: Task failed
if the nodes have another processor, give --hadoop-binary an mrx built for it`
	if got := script.explain(errors.New("exit status 1")).Error(); got != want {
		t.Errorf("got %s", got)
	}
}
