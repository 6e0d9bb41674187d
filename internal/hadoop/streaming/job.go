package streaming

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mrx/internal/command"
	"mrx/internal/command/jobconf"
	"mrx/internal/job"
)

// MostParts keeps a part's name to five digits.
const MostParts = 100000

const (
	partitionerClass  = "mapred.partitioner.class"
	comparatorClass   = "mapreduce.job.output.key.comparator.class"
	inputFormatClass  = "mapred.input.format.class"
	outputFormatClass = "mapred.output.format.class"
	reduces           = "mapreduce.job.reduces"
)

// Job is what a Hadoop Streaming command line asks for.
type Job struct {
	job.Pipeline
	Files  []job.File
	Input  Input
	Output Output
}

// parser makes a Job of options and properties.
type parser struct {
	Job
	*properties
	given commandLine
}

// Parse reads the words that would follow `hadoop jar hadoop-streaming.jar`.
func Parse(args []string) (Job, error) {
	given, err := parseCommandLine(args)
	if err != nil {
		return Job{}, err
	}
	if given["output"] == nil {
		return Job{}, errors.New("-input and -output are required; see mrx streaming --help")
	}
	p := &parser{properties: newProperties(), given: given}
	p.Hadoop = &job.Hadoop{ID: fmt.Sprintf("local%d_0001", time.Now().UnixMilli())}
	p.gatherProperties()
	p.refuseUnsupported()
	p.gatherFiles()
	p.readInput()
	p.readOutput()
	p.readCommands()
	p.readShuffle()
	p.readEnvironment()
	return p.Job, p.err
}

// gatherProperties also takes in the options that stand for properties.
func (p *parser) gatherProperties() {
	for _, path := range p.given["conf"] {
		p.load(path)
	}
	p.setAll("D", p.given["D"])
	p.setAll("jobconf", p.given["jobconf"])
	for option, names := range map[string][]string{
		"fs": {"fs.defaultFS"}, "numReduceTasks": {reduces}, "partitioner": {partitionerClass},
		"inputformat": {inputFormatClass}, "outputformat": {outputFormatClass}, "inputreader": {"stream.recordreader.class"},
		"lazyOutput": {"mapreduce.output.lazyoutputformat"},
		"io":         {"stream.map.input", "stream.map.output", "stream.reduce.input", "stream.reduce.output"},
	} {
		for _, name := range names {
			if value := p.given.get(option); value != "" {
				p.values[name], p.spelled[name] = value, "-"+option
			}
		}
	}
	if p.given.get("reducer") == "NONE" {
		p.values[reduces] = "0"
	}
}

func (p *parser) gatherFiles() {
	add := func(archive bool, lists ...[]string) {
		for _, item := range splitLists(slices.Concat(lists...)) {
			path, alias, _ := strings.Cut(item, "#")
			file := job.File{Name: cmp.Or(alias, filepath.Base(path)), Path: p.respell(path)}
			if archive {
				file.Unpack = command.ArchiveSuffix(path)
			}
			p.Files = append(p.Files, file)
		}
	}
	add(false, p.given["files"], p.given["file"], p.given["cacheFile"], []string{p.values["mapreduce.job.cache.files"]})
	add(true, p.given["archives"], p.given["cacheArchive"], []string{p.values["mapreduce.job.cache.archives"]})
}

func (p *parser) readInput() {
	const prefix = "mapreduce.input.fileinputformat."
	p.Input = Input{
		Recursive:  p.flag(prefix+"input.dir.recursive", false),
		SkipNested: p.flag(prefix+"input.dir.nonrecursive.ignore.subdirs", false),
		Maps:       p.number("mapreduce.job.maps", 1, 0, math.MaxInt32),
		Block:      p.number("fs.local.block.size", localBlock, 1, math.MaxInt64),
		LeastSplit: p.number(prefix+"split.minsize", 1, 0, math.MaxInt64),
	}
	for _, path := range splitLists(p.given["input"]) {
		p.Input.Paths = append(p.Input.Paths, p.locate(path))
	}
	if p.class(inputFormatClass, "TextInputFormat", "KeyValueTextInputFormat") == "KeyValueTextInputFormat" {
		p.Hadoop.Input = &job.Cut{Separator: p.text("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "\t")[:1], Fields: 1}
	}
}

func (p *parser) readOutput() {
	p.class(outputFormatClass, "TextOutputFormat")
	p.Output = Output{Path: p.locate(p.given.get("output")), Lazy: p.flag("mapreduce.output.lazyoutputformat", false)}
	const compress = "mapreduce.output.fileoutputformat.compress"
	if p.flag(compress, false) {
		codec := p.class(compress+".codec", "DefaultCodec", "DeflateCodec", "GzipCodec", "BZip2Codec", "ZStandardCodec")
		p.Output.Suffix = cmp.Or(map[string]string{"GzipCodec": ".gz", "BZip2Codec": ".bz2", "ZStandardCodec": ".zst"}[codec], ".deflate")
	}
	p.Hadoop.OutputDir = jobconf.URI(p.Output.Path)
	p.Hadoop.Output.Separator = p.text("mapreduce.output.textoutputformat.separator", "\t")
}
