package streaming

import (
	"fmt"
	"slices"
	"strconv"

	"mrx/internal/job"
)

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
