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
	"mrx/internal/command/jobconf"
)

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
	name := jobconf.Name(given)
	p.values[name], p.spelled[name] = value, given
	if value == "" {
		delete(p.values, name)
	}
}

func (p *properties) setAll(option string, assignments []string) {
	for _, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		p.set(strings.TrimSpace(name), value)
		if !found {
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
