package cli

import (
	"errors"

	"mrx/internal/hadoop"
)

const hadoopText = `  mrx sort --by price --engine hadoop --parts 100 -o hdfs:///sorted hdfs:///trades
  mrx run --engine hadoop --hadoop-property mapreduce.job.queuename=etl --job wordcount books/

Each stage runs as a Hadoop Streaming job, through the mapred or hadoop command
and the configuration in HADOOP_CONF_DIR. Input outside HDFS is copied there
first. The result is the same as on one machine.`

// engineFlags declares --engine, for a command whose jobs Hadoop can run.
func (e *jobFlags) engineFlags(f *flagSet) {
	h := &e.hadoop
	f.group("hadoop", func(f *flagSet) {
		choiceFlag(f, &e.engineName, "engine", "what runs the job; by default mrx", "mrx", "hadoop")
		countFlag(f, &h.Reducers, 1, mostParts, "hadoop-reducers", "by default one for each part, or for each GiB of input")
		f.value("hadoop-property", "NAME=VALUE", "a setting of the Hadoop jobs, such as their queue", func(text string) error {
			property, err := hadoop.ParseProperty(text)
			h.Properties = append(h.Properties, property)
			return err
		})
		f.text(&h.Binary, "hadoop-binary", "FILE", "the mrx to ship to nodes of another system or processor")
	})
}

// chooseEngine applies --engine, and refuses flags that do not go with it.
func (e *jobFlags) chooseEngine() error {
	h, wanted := &e.hadoop, e.engineName == "hadoop"
	switch {
	case !wanted && (h.Reducers > 0 || h.Properties != nil || h.Binary != ""):
		return errors.New("--hadoop-reducers, --hadoop-property and --hadoop-binary need --engine hadoop")
	case !wanted:
		return nil
	case e.Peers.Count() > 0:
		return errors.New("--engine hadoop runs the job on Hadoop's own nodes; leave out --local-peers, --ssh and --peers")
	case e.Watch.Status != "" || e.Watch.Report != "":
		return errors.New("with --engine hadoop, the job's page is Hadoop's own; leave out --status and --report")
	}
	h.Release, e.Hadoop = release(), h
	return nil
}
