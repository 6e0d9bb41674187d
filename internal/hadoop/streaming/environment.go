package streaming

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mrx/internal/command"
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
	h.MapEnv, h.ReduceEnv = p.taskVariables("mapreduce.map.env"), p.taskVariables("mapreduce.reduce.env")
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

// variableName is a regular expression.
const variableName = `[A-Za-z_][A-Za-z0-9_]*`

// taskVariables reads a property such as mapreduce.map.env, a list "A=x,B=y" that
// takes the place of mapred.child.env, and then those such as mapreduce.map.env.A,
// whose values may hold commas. Like Hadoop, it passes over an item that sets nothing.
func (p *parser) taskVariables(property string) (env []string) {
	assignment := regexp.MustCompile(`^` + variableName + `=`)
	for item := range strings.SplitSeq(p.text(property, p.values["mapred.child.env"]), ",") {
		if assignment.MatchString(item) {
			env = append(env, item)
		}
	}
	for _, full := range slices.Sorted(maps.Keys(p.values)) {
		if name, single := strings.CutPrefix(full, property+"."); single && name != "" {
			env = slices.DeleteFunc(env, func(item string) bool { return strings.HasPrefix(item, name+"=") })
			env = append(env, name+"="+p.values[full])
		}
	}
	return env
}

// startingEnv expands $NAME, ${NAME} and YARN's {{NAME}} in a task's variables: to
// an earlier one, or else to that of the machine where the task runs. PATH is
// first, which makes it the one that finds the command, whatever -cmdenv says.
func startingEnv(variables []string) []string {
	values := map[string]string{"PATH": os.Getenv("PATH")}
	lookUp := func(reference string) string {
		name := strings.Trim(reference, "${}")
		if value, isSet := values[name]; isSet {
			return value
		}
		return command.Getenv(name)
	}
	var env []string
	if len(variables) > 0 {
		reference := regexp.MustCompile(fmt.Sprintf(`\$%s|\$\{%[1]s}|\{\{%[1]s}}`, variableName))
		for _, variable := range variables {
			name, value, _ := strings.Cut(variable, "=")
			values[name] = reference.ReplaceAllStringFunc(value, lookUp)
			env = append(env, name+"="+values[name])
		}
	}
	if values["PATH"] == "" {
		return env
	}
	return slices.Insert(env, 0, "PATH="+values["PATH"])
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
	own := h.MapEnv
	if kind == 'r' {
		own = h.ReduceEnv
	}
	return slices.Concat(startingEnv(own), h.Properties, p.variables(), h.Env)
}
