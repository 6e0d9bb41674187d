package hadoop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"mrx/internal/base/hint"
	"mrx/internal/storage"
)

const (
	frameworkProperty = "mapreduce.framework.name"
	// exitTimeout is how long Hadoop's command gets to end by itself when it is told to.
	exitTimeout = 5 * time.Second
)

// client is the user's mapred or hadoop command.
type client struct {
	path string
	// streaming are the words that make it submit a Streaming job.
	streaming []string
}

func findClient() (client, error) {
	home := os.Getenv("HADOOP_HOME")
	if path := findProgram("mapred", home); path != "" {
		return client{path, []string{"streaming"}}, nil
	}
	path := findProgram("hadoop", home)
	if path == "" {
		return client{}, errors.New("--engine hadoop needs Hadoop's mapred or hadoop command; put one on PATH, or set HADOOP_HOME")
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil && home == "" {
		home = filepath.Dir(filepath.Dir(resolved))
	}
	pattern, _ := storage.Abs(home + "/share/hadoop/tools/lib/hadoop-streaming-*.jar")
	jars, _ := filepath.Glob(pattern)
	if jars == nil {
		return client{}, fmt.Errorf("there is no mapred command and no %s; set HADOOP_HOME", pattern)
	}
	return client{path, []string{"jar", jars[0]}}, nil
}

// findProgram returns an absolute path, or "".
func findProgram(name, home string) string {
	path, err := exec.LookPath(name)
	if err != nil && home != "" {
		path, err = exec.LookPath(filepath.Join(home, "bin", name))
	}
	if err != nil {
		return ""
	}
	path, _ = storage.Abs(path)
	return path
}

// command prepares the client to run in dir, where the local runner puts its
// links. In a group of its own, it is not ended by Ctrl-C before it has named its job.
func (c client) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, c.path, args...)
	command.Dir, command.Env = dir, append(os.Environ(), "HADOOP_ROOT_LOGGER=INFO,console")
	for _, name := range []string{"HADOOP_CONF_DIR", "HADOOP_HOME"} {
		if path, err := storage.Abs(os.Getenv(name)); err == nil && os.Getenv(name) != "" {
			command.Env = append(command.Env, name+"="+path)
		}
	}
	command.Env = append(command.Env, loginEnvironment()...)
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, exitTimeout
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	return command
}

// Property is a setting of a Hadoop job.
type Property struct{ Name, Value string }

// ownProperties make Hadoop do what the tasks count on.
var ownProperties = []Property{
	{"mapreduce.input.lineinputformat.linespermap", "1"},
	{"stream.map.input.ignoreKey", "true"},
	{"stream.map.output", "rawbytes"},
	{"stream.reduce.input", "rawbytes"},
	{"stream.non.zero.exit.is.failure", "true"},
	{"mapreduce.partition.binarypartitioner.left.offset", "0"},
	{"mapreduce.partition.binarypartitioner.right.offset", strconv.Itoa(routeBytes - 1)},
	// A task's files then show as soon as it has ended.
	{"mapreduce.fileoutputcommitter.algorithm.version", "2"},
}

var (
	propertyName = lazyRegexp(`^\w[\w.-]*$`)
	// reservedName has, besides ownProperties, what would change the job's answer.
	reservedName = lazyRegexp(`^(stream\.|fs\.default)|comparator|(partitioner|combine|combiner|format|mapper|reducer)\.class$|failures\.(max)?percent$`)
)

// ParseProperty reads NAME=VALUE.
func ParseProperty(text string) (Property, error) {
	name, value, found := strings.Cut(text, "=")
	switch {
	case !found || !propertyName().MatchString(name):
		return Property{}, fmt.Errorf("%s is not NAME=VALUE", hint.Value(text))
	case name == "mapreduce.job.reduces" || name == "mapred.reduce.tasks":
		return Property{}, errors.New("the number of reducers is set with --hadoop-reducers")
	case reservedName().MatchString(name) || slices.ContainsFunc(ownProperties, func(p Property) bool { return p.Name == name }):
		return Property{}, fmt.Errorf("%s is for mrx to set", name)
	}
	return Property{name, value}, nil
}

// streamingArgs is the command line of the job whose files lie in dir. Nothing
// of the user's stands in it but the properties.
func (e *Engine) streamingArgs(title, dir string, reducers int) []string {
	url := func(name string) string {
		if e.unstage == nil {
			return "file://" + name
		}
		return name
	}
	args := slices.Clone(e.client.streaming)
	if e.unstage == nil {
		args = append(args, "-fs", "file:///")
	}
	for _, p := range slices.Concat([]Property{{"mapreduce.job.name", title}, {frameworkProperty, e.framework()}}, e.Properties, e.tokenProperties(), ownProperties) {
		args = append(args, "-D", p.Name+"="+p.Value)
	}
	task := "./" + binaryName + " " + TaskCommand + " "
	format := "org.apache.hadoop.mapred.lib.NLineInputFormat"
	if !e.runsHere() {
		args, format = append(args, "-libjars", jarName), placedFormat
	}
	args = append(args, "-files", url(e.shipped)+"#"+binaryName+","+url(dir+"/"+specName),
		"-inputformat", format, "-input", url(dir+"/"+manifestName),
		"-output", url(dir+"/"+outputName), "-lazyOutput", "-mapper", task+mapRole, "-numReduceTasks", strconv.Itoa(reducers))
	if reducers > 0 {
		args = append(args, "-reducer", task+reduceRole, "-partitioner", "org.apache.hadoop.mapred.lib.BinaryPartitioner")
	}
	return args
}
