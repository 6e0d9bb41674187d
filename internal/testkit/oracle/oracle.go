// Package oracle draws data and jobs from the whole language, and works out
// their answers naively: in memory, with math/big and the standard sorts. It
// shares no code with mrx, and parses nothing that mrx parses: records are drawn
// before they are spelled, and an expression is drawn together with its meaning.
package oracle

import (
	"math/rand/v2"
	"strconv"
)

// Size is how much data a draw has.
type Size uint8

const (
	// Tiny is a few records, or none.
	Tiny Size = iota
	// Small is less than a batch.
	Small
	// Medium is some batches, in a file that is worth mapping.
	Medium
	// Long has some records that are longer than any block or buffer starts out.
	Long
	// Large spills under the least --memory.
	Large
)

// Case is a job, its input and its answer.
type Case struct {
	Args  []string
	Files map[string][]byte // by relative path
	Stdin []byte
	// Output is what -o names, if anything, and Parts the number of files in it.
	Output string
	Parts  int
	// Rejects is what --rejects names, if anything.
	Rejects string
	Format  string // of the input
	Want    Answer
}

// Answer is what a job must give.
type Answer struct {
	// Failure, if not empty, is in the message of a job that stops: the place of a bad record, or a cure.
	Failure string
	// Misuse says that the job stops for how it is written, before it reads.
	Misuse bool
	Header string
	Rows   []string
	// Aligned says that the output is a table, whose blanks Header and Rows leave out.
	Aligned bool
	// Array says that each file of the output is a JSON array of its Rows.
	Array bool
	// PartKeys has each row's value of --partition-by.
	PartKeys []string
	Stats    Stats
	// Rejects are the bad records of the input. With MoreRejects, rows that a stage has made follow.
	Rejects     string
	MoreRejects bool
}

// Stats is the part of --stats that depends on nothing but the input and the job.
type Stats struct {
	In             int            `json:"records_in"`
	Out            int            `json:"records_out"`
	Skipped        int            `json:"records_skipped"`
	UnmatchedLeft  int            `json:"unmatched_left"`
	UnmatchedRight int            `json:"unmatched_right"`
	Counters       map[string]int `json:"counters"`
}

// drawing is a Case in the making.
type drawing struct {
	Case
	dice
	tally
	conventions
	size  Size
	dirty bool     // the input may have bad records
	flags []string // that say how the input is read
	names int
	// namesColumns says that some item has `name =`.
	namesColumns bool
	// written has the expressions of all the columns so far.
	written []string
}

// Draw returns the case of a seed.
func Draw(seed uint64, size Size) Case {
	d := dice{rand.New(rand.NewPCG(seed, uint64(size)))}
	for {
		c := &drawing{Case: Case{Files: map[string][]byte{}}, dice: d, size: size, dirty: d.oneIn(3)}
		c.stage, c.Counters = 1, map[string]int{}
		if survives[discarded](c.draw) {
			return c.Case
		}
	}
}

func (c *drawing) add(args ...string) { c.Args = append(c.Args, args...) }

func (c *drawing) newName() string {
	c.names++
	return "c" + strconv.Itoa(c.names)
}

func (c *drawing) records() int {
	most := [...]int{Tiny: 8, Small: 300, Medium: 4000, Long: 100, Large: 40_000}[c.size]
	if c.size == Tiny {
		return c.IntN(most)
	}
	return most/2 + c.IntN(most/2)
}

func (c *drawing) draw() {
	if c.dirty && !c.oneIn(4) {
		c.allowed = oneOf(c.dice, 1, 3, 1000, 1_000_000)
		c.flags = append(c.flags, "--skip-bad", strconv.Itoa(c.allowed))
		if c.oneIn(2) {
			c.Rejects = "rejects"
			c.flags = append(c.flags, "--rejects", c.Rejects)
		}
	}
	result, inputs := c.drawJob()
	c.drawOutput(result, inputs...)
	c.add(c.flags...)
	c.add(inputs[0].paths...)
	if c.Args[0] == "join" {
		c.add(inputs[1].paths...)
	}
	c.Format, c.Out = inputs[0].name, len(result.rows)
	c.Want.Failure, c.Want.Stats = c.failure, c.Stats
	c.Want.Rejects, c.Want.MoreRejects = string(c.rejects), c.lateRejects
}

func (c *drawing) drawJob() (table, []*input) {
	switch {
	case c.oneIn(8):
		left, right := c.drawSides(joinedFile)
		return c.drawJoin(left, right), []*input{left, right}
	case !c.dirty && c.oneIn(5):
		left, right := c.drawSides(oneOf(c.dice, joinedFile, joinedFile, joinedPipe))
		return c.drawJoiningRun(left, right), []*input{left, right}
	}
	c.drawConventions()
	in := c.drawInput("in", c.format(oneOf(c.dice, append([]string{"csv", "csv", "jsonl"}, Formats...)...)), c.records(), mainInput)
	draw := c.drawRun
	switch n := c.IntN(20); {
	case in.guard != nil:
	case n < 4:
		draw = c.drawSort
	case n == 4:
		draw = c.drawBuiltIn
	case n == 5 && !c.dirty && len(in.rows) > 0 && c.oneIn(2):
		draw = c.drawSlip
	}
	return draw(in), []*input{in}
}
