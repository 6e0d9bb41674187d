package streaming

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mrx/internal/command"
	"mrx/internal/job"
	"mrx/internal/streaming/keyfield"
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
			file := job.File{Name: cmp.Or(alias, filepath.Base(path)), Path: plainPath(path)}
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
	p.Hadoop.OutputDir = uriOf(p.Output.Path)
	p.Hadoop.Output.Separator = p.text("mapreduce.output.textoutputformat.separator", "\t")
}

func (p *parser) readCommands() {
	h := p.Hadoop
	h.Reducers = int(p.number(reduces, 1, 0, MostParts))
	p.Map = p.command("mapper", "map", "IdentityMapper")
	h.Aggregate = h.Reducers > 0 && strings.EqualFold(p.given.get("reducer"), "aggregate")
	if h.Reducers > 0 && !h.Aggregate {
		p.Combine, p.Reduce = p.command("combiner", "reduce", "IdentityReducer"), p.command("reducer", "reduce", "IdentityReducer")
	}
	if p.Map == nil && h.Input == nil && (p.Combine != nil || p.Reduce != nil || h.Aggregate) {
		p.fail(errors.New("without -mapper the keys are byte offsets, which Hadoop gives to no reducer; add -mapper cat"))
	}
	if p.Map != nil {
		h.HideKey = p.flag("stream.map.input.ignoreKey", h.Input == nil && !p.Map.Reads.KeyOnly)
		for _, reader := range []*job.Command{p.Combine, p.Reduce} {
			if reader != nil && p.Map.Writes.Fields == 0 {
				reader.Reads.Separator += "(null)" // how Hadoop prints a value that is not there
			}
		}
	}
	if last := cmp.Or(p.Reduce, p.Map); last != nil && !h.Aggregate {
		h.Output.KeyOnly = last.Writes.Fields == 0
	}
}

// command returns nil if the option is not given, or names the class that changes nothing.
func (p *parser) command(option, phase, identity string) *job.Command {
	text := p.given.get(option)
	c := &job.Command{Text: text, Args: splitCommand(text)}
	c.Reads = job.Joint{Separator: p.text("stream."+phase+".input.field.separator", "\t"), KeyOnly: p.keyOnly("stream." + phase + ".input")}
	c.Writes.Separator = p.text("stream."+phase+".output.field.separator", "\t")
	if !p.keyOnly("stream." + phase + ".output") {
		c.Writes.Fields = int(p.number("stream.num."+phase+".output.key.fields", 1, 1, math.MaxInt32))
	}
	switch {
	case text == "" || text == "org.apache.hadoop.mapred.lib."+identity:
		return nil
	case len(c.Args) == 0:
		p.fail(fmt.Errorf("-%s names no program", option))
		return nil
	case p.isClass(text):
		p.fail(fmt.Errorf("-%s %s is a Java class, and mrx runs only commands", option, text))
	}
	if slices.ContainsFunc(p.given["file"], func(path string) bool { return filepath.Clean(path) == filepath.Clean(c.Args[0]) }) {
		c.Args[0] = filepath.Base(c.Args[0])
	}
	return c
}

func (p *parser) isClass(text string) bool {
	_, err := os.Stat(text)
	return err != nil && regexp.MustCompile(`^(\w+\.)+[A-Z][\w$]+$`).MatchString(text) &&
		!slices.ContainsFunc(p.Files, func(f job.File) bool { return f.Name == text })
}

func (p *parser) keyOnly(name string) bool {
	form := strings.ToLower(p.text(name, "text"))
	if form != "text" && form != "keyonlytext" {
		p.refuse(name, "is not supported: mrx has text and keyonlytext")
	}
	return form == "keyonlytext"
}

func (p *parser) readShuffle() {
	h, separator := p.Hadoop, p.text("mapreduce.map.output.key.field.separator", "\t")
	if p.class(partitionerClass, "HashPartitioner", "KeyFieldBasedPartitioner") == "KeyFieldBasedPartitioner" {
		h.Partitioner = &job.KeyFields{Options: p.values["mapreduce.partition.keypartitioner.options"], Separator: separator}
		if n := p.number("num.key.fields.for.partition", 0, 0, math.MaxInt16); n > 0 {
			h.Partitioner.Options = fmt.Sprint("-k1,", n)
		}
	}
	if p.class(comparatorClass, "KeyFieldBasedComparator", "Text$Comparator") == "KeyFieldBasedComparator" {
		h.Comparator = &job.KeyFields{Options: p.values["mapreduce.partition.keycomparator.options"], Separator: separator}
	}
	if h.OffsetKeys = p.Map == nil && h.Input == nil; h.OffsetKeys {
		h.Comparator = &job.KeyFields{Options: "-n", Separator: separator}
	}
	for _, fields := range []*job.KeyFields{h.Partitioner, h.Comparator} {
		if fields != nil {
			_, err := keyfield.Parse(*fields)
			p.fail(err)
		}
	}
}

func (p *parser) readEnvironment() {
	h := p.Hadoop
	h.Reporter, h.AnyStatus = p.text("stream.stderr.reporter.prefix", "reporter:"), !p.flag("stream.non.zero.exit.is.failure", true)
	for _, list := range append([]string{p.values["stream.addenvironment"]}, p.given["cmdenv"]...) {
		for variable := range strings.SplitSeq(list, " ") {
			if strings.Index(variable, "=") > 0 {
				h.Env = append(h.Env, variable)
			}
		}
	}
	inputs := make([]string, len(p.Input.Paths))
	for i, path := range p.Input.Paths {
		inputs[i] = uriOf(path)
	}
	// The system refuses a longer variable.
	if all := strings.Join(inputs, ","); len(all) < 20<<10 {
		p.set("mapreduce.input.fileinputformat.inputdir", all)
	}
	p.set("mapreduce.output.fileoutputformat.outputdir", h.OutputDir)
	p.set("mapreduce.job.id", "job_"+h.ID)
	p.set(reduces, strconv.Itoa(h.Reducers))
	h.Properties = p.variables()
}
