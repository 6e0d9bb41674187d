// Package jobconf turns a Hadoop job's properties into the environment that its commands see.
package jobconf

import (
	"cmp"
	"slices"
	"strings"

	"mrx/internal/storage/remote"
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

// Name returns the present name of a property.
func Name(given string) string { return cmp.Or(newNames()[given], given) }

// Variables returns properties as a command sees them, under their old names too.
func Variables(properties map[string]string) (env []string) {
	add := func(name, value string) {
		env = append(env, strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
				return r
			}
			return '_'
		}, name)+"="+value)
	}
	for name, value := range properties {
		add(name, value)
	}
	for old, name := range newNames() {
		if value, isSet := properties[name]; isSet {
			add(old, value)
		}
	}
	slices.Sort(env)
	return env
}

// URI is a file's name as Hadoop writes it in a property.
func URI(name string) string {
	if remote.IsURL(name) {
		return name
	}
	return "file:" + name
}
