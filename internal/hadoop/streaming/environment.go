package streaming

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mrx/internal/job"
)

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

// MapEnv returns the variables of map task number task, which reads the given stretch of a file.
func MapEnv(h *job.Hadoop, task int, file string, start, length int64) []string {
	p := newProperties()
	p.set("mapreduce.map.input.file", uriOf(file))
	p.set("mapreduce.map.input.start", strconv.FormatInt(start, 10))
	p.set("mapreduce.map.input.length", strconv.FormatInt(length, 10))
	return taskEnv(h, p, 'm', task)
}

// ReduceEnv returns the variables of the reduce task of a part.
func ReduceEnv(h *job.Hadoop, part int) []string { return taskEnv(h, newProperties(), 'r', part) }

func taskEnv(h *job.Hadoop, p *properties, kind rune, number int) []string {
	task := fmt.Sprintf("%s_%c_%06d", h.ID, kind, number)
	p.set("mapreduce.task.id", "task_"+task)
	p.set("mapreduce.task.attempt.id", "attempt_"+task+"_0")
	p.set("mapreduce.task.partition", strconv.Itoa(number))
	p.set("mapreduce.task.ismap", strconv.FormatBool(kind == 'm'))
	p.set("mapreduce.task.output.dir", h.OutputDir+"/_temporary/0/_temporary/attempt_"+task+"_0")
	return slices.Concat(h.Properties, p.variables(), h.Env)
}
