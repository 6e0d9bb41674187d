// Package ahead lets other threads work ahead of one that needs their results in order.
package ahead

import (
	"iter"
	"slices"
	"sync"
)

// Task is work that needs nothing of the tasks before it.
type Task interface{ Run() }

// Queue runs each task once, and gives them back in the order in which they came.
// Its owner runs those that no helper has begun, so it neither idles nor changes
// cores while the other threads are busy with the job. Only the owner calls its methods.
type Queue[T Task] struct {
	// Helpers is the most goroutines that run tasks besides the owner.
	Helpers int

	mu      sync.Mutex
	ended   sync.Cond
	slots   []slot[T]
	taken   int // the number of tasks that have left slots
	begun   int // likewise counted from the first task ever
	helping int
}

type slot[T Task] struct {
	task T
	done bool
}

// Len is the number of tasks that have been added and not given back.
func (q *Queue[T]) Len() int { return len(q.slots) }

// First returns the task that Next will, which may be running.
func (q *Queue[T]) First() T { return q.slots[0].task }

// Add appends a task. Only a large one is worth starting a helper for.
func (q *Queue[T]) Add(task T, large bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.ended.L = &q.mu
	q.slots = append(q.slots, slot[T]{task: task})
	if large && len(q.slots) > 1 && q.helping < q.Helpers {
		q.helping++
		go q.help()
	}
}

// help ends after a queue's worth of tasks, even if more have come. A new helper then takes
// its turn behind the goroutines that use the decoder's output, which would starve otherwise.
func (q *Queue[T]) help() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for left := len(q.slots); left > 0 && q.runOne(); left-- {
	}
	q.helping--
}

// runOne runs the first task that is not begun, if there is one. It unlocks the queue meanwhile.
func (q *Queue[T]) runOne() bool {
	n := q.begun
	if n == q.taken+len(q.slots) {
		return false
	}
	q.begun++
	task := q.slots[n-q.taken].task
	q.mu.Unlock()
	task.Run()
	q.mu.Lock()
	q.slots[n-q.taken].done = true
	q.ended.Signal()
	return true
}

// Next returns the first task, once it has run. The queue is not empty.
func (q *Queue[T]) Next() T {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.slots[0].done {
		if !q.runOne() {
			q.ended.Wait()
		}
	}
	task := q.slots[0].task
	q.slots, q.taken = slices.Delete(q.slots, 0, 1), q.taken+1
	return task
}

// Drop empties the queue, and returns its tasks. None is running then, and some may not have run.
func (q *Queue[T]) Drop() (tasks []T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	running := q.begun - q.taken
	q.begun = q.taken + len(q.slots)
	for i := range q.slots {
		for i < running && !q.slots[i].done {
			q.ended.Wait()
		}
		tasks = append(tasks, q.slots[i].task)
	}
	q.slots, q.taken = nil, q.begun
	return tasks
}

// Map yields each item in order, with what f makes of it. It works on up to width items at a
// time, counting the one that is being yielded. No call of f outlasts the loop.
func Map[In, Out any](items iter.Seq[In], width int, f func(In) Out) iter.Seq2[In, Out] {
	return func(yield func(In, Out) bool) {
		q := Queue[*call[In, Out]]{Helpers: width - 1}
		defer q.Drop()
		yieldNext := func() bool {
			c := q.Next()
			return yield(c.in, c.out)
		}
		for item := range items {
			q.Add(&call[In, Out]{f: f, in: item}, true)
			if q.Len() >= width && !yieldNext() {
				return
			}
		}
		for q.Len() > 0 && yieldNext() {
		}
	}
}

type call[In, Out any] struct {
	f   func(In) Out
	in  In
	out Out
}

func (c *call[In, Out]) Run() { c.out = c.f(c.in) }
