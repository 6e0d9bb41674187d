package streaming

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"mrx/internal/base/hint"
)

// newNames gives the present name of each property that has an older one.
func newNames() map[string]string {
	return map[string]string{
		"fs.default.name":                     "fs.defaultFS",
		"key.value.separator.in.input.line":   "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
		"map.input.file":                      "mapreduce.map.input.file",
		"map.input.length":                    "mapreduce.map.input.length",
		"map.input.start":                     "mapreduce.map.input.start",
		"map.output.key.field.separator":      "mapreduce.map.output.key.field.separator",
		"mapred.cache.archives":               "mapreduce.job.cache.archives",
		"mapred.cache.files":                  "mapreduce.job.cache.files",
		"mapred.input.dir":                    "mapreduce.input.fileinputformat.inputdir",
		"mapred.input.dir.recursive":          "mapreduce.input.fileinputformat.input.dir.recursive",
		"mapred.input.pathFilter.class":       "mapreduce.input.pathFilter.class",
		"mapred.job.id":                       "mapreduce.job.id",
		"mapred.job.name":                     "mapreduce.job.name",
		"mapred.linerecordreader.maxlength":   "mapreduce.input.linerecordreader.line.maxlength",
		"mapred.map.child.env":                "mapreduce.map.env",
		"mapred.map.tasks":                    "mapreduce.job.maps",
		"mapred.min.split.size":               "mapreduce.input.fileinputformat.split.minsize",
		"mapred.output.compress":              "mapreduce.output.fileoutputformat.compress",
		"mapred.output.compression.codec":     "mapreduce.output.fileoutputformat.compress.codec",
		"mapred.output.dir":                   "mapreduce.output.fileoutputformat.outputdir",
		"mapred.output.key.comparator.class":  "mapreduce.job.output.key.comparator.class",
		"mapred.output.value.groupfn.class":   "mapreduce.job.output.group.comparator.class",
		"mapred.reduce.child.env":             "mapreduce.reduce.env",
		"mapred.reduce.tasks":                 "mapreduce.job.reduces",
		"mapred.skip.map.max.skip.records":    "mapreduce.map.skip.maxrecords",
		"mapred.skip.reduce.max.skip.groups":  "mapreduce.reduce.skip.maxgroups",
		"mapred.task.id":                      "mapreduce.task.attempt.id",
		"mapred.task.is.map":                  "mapreduce.task.ismap",
		"mapred.task.partition":               "mapreduce.task.partition",
		"mapred.text.key.comparator.options":  "mapreduce.partition.keycomparator.options",
		"mapred.text.key.partitioner.options": "mapreduce.partition.keypartitioner.options",
		"mapred.textoutputformat.separator":   "mapreduce.output.textoutputformat.separator",
		"mapred.tip.id":                       "mapreduce.task.id",
		"mapred.work.output.dir":              "mapreduce.task.output.dir",
	}
}

// properties are a job's, by their present names. The first mistake in reading them sticks.
type properties struct {
	values map[string]string
	// spelled has the names as the user gave them.
	spelled map[string]string
	err     error
}

func newProperties() *properties {
	return &properties{values: map[string]string{}, spelled: map[string]string{}}
}

// set unsets a property whose value is empty, as Hadoop does.
func (p *properties) set(given, value string) {
	name := cmp.Or(newNames()[given], given)
	if p.values[name], p.spelled[name] = value, given; value == "" {
		delete(p.values, name)
	}
}

func (p *properties) setAll(option string, assignments []string) {
	for _, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		if p.set(strings.TrimSpace(name), value); !found {
			p.fail(fmt.Errorf("-%s %s is not NAME=VALUE", option, hint.Value(assignment)))
		}
	}
}

func (p *properties) load(path string) {
	var configuration struct {
		Properties []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	text, err := os.ReadFile(path)
	if err == nil {
		err = xml.Unmarshal(text, &configuration)
	}
	if err != nil {
		p.fail(fmt.Errorf("-conf %s: %w", path, err))
	}
	for _, property := range configuration.Properties {
		p.set(strings.TrimSpace(property.Name), property.Value)
	}
}

func (p *properties) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *properties) refuse(name, why string) {
	p.fail(fmt.Errorf("%s %s %s", p.spelled[name], hint.Value(p.values[name]), why))
}

func (p *properties) text(name, usual string) string { return cmp.Or(p.values[name], usual) }

// flag takes a value that is neither true nor false for the usual one, as Hadoop does.
func (p *properties) flag(name string, usual bool) bool {
	value := strings.ToLower(strings.TrimSpace(p.values[name]))
	return value == "true" || usual && value != "false"
}

func (p *properties) number(name string, usual, least, most int64) int64 {
	if p.values[name] == "" {
		return usual
	}
	n, err := strconv.ParseInt(strings.TrimSpace(p.values[name]), 10, 64)
	if err != nil || n < least || n > most {
		p.refuse(name, fmt.Sprintf("is not a whole number from %d to %d", least, most))
		return usual
	}
	return n
}

// class returns which of Hadoop's classes a property names, without its package, or "".
func (p *properties) class(name string, known ...string) string {
	value := strings.TrimSpace(p.values[name])
	short := value[strings.LastIndexByte(value, '.')+1:]
	if value != "" && (!slices.Contains(known, short) || short != value && !strings.HasPrefix(value, "org.apache.hadoop.")) {
		p.fail(fmt.Errorf("%s %s is a Java class that mrx does not have; it has %s", p.spelled[name], value, strings.Join(known, ", ")))
	}
	return short
}

// refuseUnsupported refuses the properties that would make Hadoop's result another.
func (p *properties) refuseUnsupported() {
	for _, name := range slices.Sorted(maps.Keys(p.values)) {
		value, unsupported := p.values[name], false
		switch name {
		case "textinputformat.record.delimiter", "mapreduce.input.linerecordreader.line.maxlength", "aggregate.max.num.unique.values",
			"stream.map.streamprocessor", "stream.combine.streamprocessor", "stream.reduce.streamprocessor":
			unsupported = true
		case "mapreduce.map.skip.maxrecords", "mapreduce.reduce.skip.maxgroups":
			unsupported = value != "0"
		case "mapreduce.fileoutputcommitter.marksuccessfuljobs":
			unsupported = !p.flag(name, true)
		case partitionerClass, comparatorClass, inputFormatClass, outputFormatClass:
		default:
			family, _, _ := strings.Cut(name, ".")
			unsupported = strings.HasSuffix(name, ".class") && slices.Contains([]string{"mapred", "mapreduce", "stream"}, family) &&
				!slices.ContainsFunc([]string{"shuffle", "collector", "committer", "history"}, func(part string) bool { return strings.Contains(name, part) })
		}
		if unsupported {
			p.fail(fmt.Errorf("%s=%s would change the result, and mrx does not support it", p.spelled[name], value))
		}
	}
}

// variables returns the properties as a command sees them, under their old names too.
func (p *properties) variables() (env []string) {
	add := func(name, value string) {
		env = append(env, strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
				return r
			}
			return '_'
		}, name)+"="+value)
	}
	for name, value := range p.values {
		add(name, value)
	}
	for old, name := range newNames() {
		if value, isSet := p.values[name]; isSet {
			add(old, value)
		}
	}
	slices.Sort(env)
	return env
}
