package streaming

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mrx/internal/command/jobconf"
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
		inputs[i] = jobconf.URI(path)
	}
	// The system refuses a longer variable.
	if all := strings.Join(inputs, ","); len(all) < 20<<10 {
		p.set("mapreduce.input.fileinputformat.inputdir", all)
	}
	p.set("mapreduce.output.fileoutputformat.outputdir", h.OutputDir)
	p.set("mapreduce.job.id", "job_"+h.ID)
	p.set(reduces, strconv.Itoa(h.Reducers))
	h.Properties = jobconf.Variables(p.values)
}

// taskVariables reads a property such as mapreduce.map.env, a list "A=x,B=y" that
// takes the place of mapred.child.env, and then those such as mapreduce.map.env.A,
// whose values may hold commas. Like Hadoop, it passes over an item that sets nothing.
func (p *parser) taskVariables(property string) (env []string) {
	assignment := regexp.MustCompile(`^` + jobconf.VariableName + `=`)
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
