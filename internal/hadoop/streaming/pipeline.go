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
	"strings"

	"mrx/internal/command/keyfield"
	"mrx/internal/job"
	"mrx/internal/storage"
)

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
	if slices.ContainsFunc(p.given["file"], func(path string) bool { return storage.Clean(path) == storage.Clean(c.Args[0]) }) {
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
	h.OffsetKeys = p.Map == nil && h.Input == nil
	if h.OffsetKeys {
		h.Comparator = &job.KeyFields{Options: "-n", Separator: separator}
	}
	for _, fields := range []*job.KeyFields{h.Partitioner, h.Comparator} {
		if fields != nil {
			_, err := keyfield.Parse(*fields)
			p.fail(err)
		}
	}
}
