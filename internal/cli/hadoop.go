package cli

import (
	"context"
	"errors"

	"mrx/cluster"
	programs "mrx/internal/command"
	"mrx/internal/hadoop"
	"mrx/internal/watch/progress"
	"mrx/split"
)

const hadoopText = `  mrx sort --by price --engine hadoop --parts 100 -o hdfs:///sorted hdfs:///trades
  mrx run --engine hadoop --hadoop-property mapreduce.job.queuename=etl --job wordcount books/

Each stage runs as a Hadoop Streaming job, through the mapred or hadoop command
and the configuration in HADOOP_CONF_DIR. Input outside HDFS is copied there
first. The result is the same as on one machine.`

// hadoopFlags hand a job to a Hadoop cluster.
type hadoopFlags struct {
	engine string
	hadoop.Options
}

// engineFlags declares --engine, for a command whose jobs Hadoop can run.
func (e *engine) engineFlags(f *flagSet) {
	h := &e.hadoop
	f.group("hadoop", func(f *flagSet) {
		choiceFlag(f, &h.engine, "engine", "what runs the job; by default mrx", "mrx", "hadoop")
		countFlag(f, &h.Reducers, 1, mostParts, "hadoop-reducers", "by default one for each part, or for each GiB of input")
		f.value("hadoop-property", "NAME=VALUE", "a setting of the Hadoop jobs, such as their queue", func(text string) error {
			property, err := hadoop.ParseProperty(text)
			h.Properties = append(h.Properties, property)
			return err
		})
		f.text(&h.Binary, "hadoop-binary", "FILE", "the mrx to ship to nodes of another system or processor")
	})
}

func (h *hadoopFlags) wanted() bool { return h.engine == "hadoop" }

// checkEngine refuses flags that do not go with the engine.
func (e *engine) checkEngine() error {
	h := &e.hadoop
	switch {
	case !h.wanted() && (h.Reducers > 0 || h.Properties != nil || h.Binary != ""):
		return errors.New("--hadoop-reducers, --hadoop-property and --hadoop-binary need --engine hadoop")
	case !h.wanted():
		return nil
	case e.peers.wanted():
		return errors.New("--engine hadoop runs the job on Hadoop's own nodes; leave out --local-peers, --ssh and --peers")
	case e.watching.status != "" || e.watching.report != "":
		return errors.New("with --engine hadoop, the job's page is Hadoop's own; leave out --status and --report")
	}
	return nil
}

// executeOnHadoop is the rest of execute for --engine hadoop.
func (e *engine) executeOnHadoop(ctx context.Context, c *console, inputs []split.List) error {
	options, own := e.hadoop.Options, e.settle(1)
	options.Release, options.Memory, options.Others, options.Tmp = release(), own.memory, e.others(c), e.tmp
	options.Others.Network, options.Say, options.Show = true, c.report, func(string) {}
	options.Others.Doubles = true // this process reads only the heads of files, by doubling
	if e.watching.mode != progress.Off {
		options.Show = func(line string) { c.report("hadoop: " + line) }
	}
	if err := programs.Load(e.job.Files, 1, own.memory); err != nil {
		return err
	}
	site, err := hadoop.Open(options)
	if err != nil {
		return err
	}
	c.atEnd(site.Close)
	j, err := site.Prepare(ctx, e.query, inputs)
	if err != nil {
		return planError(err)
	}
	results, err := e.createResults(c, j.Plan, inputs)
	if err != nil {
		return err
	}
	j.SplitSize, j.Output, j.Rejects = int64(e.splitSize), results.output, results.rejects
	watch, err := watchFlags{mode: progress.Off, stats: e.watching.stats}.start(c, nil, own.memory, false)
	if err != nil {
		return err
	}
	counted, err := j.Run(ctx)
	stats := statsOfHadoop(counted)
	if err == nil {
		if err = watch.writeStats(stats); err == nil {
			err = results.commit()
		}
	}
	if err = watch.end(stats, err); err == nil {
		reportCounts(c, e.job, stats)
		reportGrowth(c, inputs...)
	}
	return err
}

func statsOfHadoop(s hadoop.Stats) cluster.Stats {
	return cluster.Stats{
		RecordsIn: s.RecordsIn, RecordsOut: s.RecordsOut, RecordsSkipped: s.RecordsSkipped,
		BytesIn: s.BytesIn, BytesOut: s.BytesOut, TitleRows: s.TitleRows, RepeatedHeaders: s.RepeatedHeaders,
		UnmatchedLeft: s.Unmatched[0], UnmatchedRight: s.Unmatched[1],
		SpillRuns: s.SpillRuns, SpillBytes: s.SpillBytes, ShuffleBytes: s.ShuffleBytes, ShippedBytes: s.ShippedBytes,
		TasksRetried: s.TasksRetried, Counters: s.Counters, Joins: s.Joins,
		Peers: []cluster.PeerStats{{Name: "hadoop", MapTasks: s.MapTasks, ReduceTasks: s.ReduceTasks}},
	}
}
