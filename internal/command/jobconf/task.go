package jobconf

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mrx/internal/command"
	"mrx/internal/job"
)

// VariableName is a regular expression for the name of a variable.
const VariableName = `[A-Za-z_][A-Za-z0-9_]*`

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
		reference := regexp.MustCompile(fmt.Sprintf(`\$%s|\$\{%[1]s}|\{\{%[1]s}}`, VariableName))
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
	p := map[string]string{}
	p["mapreduce.map.input.file"] = URI(file)
	p["mapreduce.map.input.start"] = strconv.FormatInt(start, 10)
	p["mapreduce.map.input.length"] = strconv.FormatInt(length, 10)
	return taskEnv(h, p, 'm', task)
}

// ReduceEnv returns the variables of the reduce task of a part.
func ReduceEnv(h *job.Hadoop, part int) []string { return taskEnv(h, map[string]string{}, 'r', part) }

func taskEnv(h *job.Hadoop, p map[string]string, kind rune, number int) []string {
	task := fmt.Sprintf("%s_%c_%06d", h.ID, kind, number)
	p["mapreduce.task.id"] = "task_" + task
	p["mapreduce.task.attempt.id"] = "attempt_" + task + "_0"
	p["mapreduce.task.partition"] = strconv.Itoa(number)
	p["mapreduce.task.ismap"] = strconv.FormatBool(kind == 'm')
	p["mapreduce.task.output.dir"] = h.OutputDir + "/_temporary/0/_temporary/attempt_" + task + "_0"
	own := h.MapEnv
	if kind == 'r' {
		own = h.ReduceEnv
	}
	return slices.Concat(startingEnv(own), h.Properties, Variables(p), h.Env)
}
