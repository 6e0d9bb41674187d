package memory

// Account tells Admit, Listing and Charge what the process needs memory for already.
func Account(others Others) {
	process.Lock()
	process.others = others
	process.Unlock()
	Charge(0)
}

// accounted is the process's limit, or 0, and its others with so much more.
func accounted(once, eachTask Size) (Size, Others) {
	process.Lock()
	defer process.Unlock()
	others := process.others
	others.Held += once
	others.EachTask += eachTask
	return process.limit, others
}

// Admit refuses a job before the memory is taken that a Budget would refuse it
// for: so much once, and for each task. The limit that it asks for also has
// room for a file that starts with a record of the given size.
func Admit(once, eachTask, record Size) error {
	limit, others := accounted(once, eachTask)
	if limit == 0 {
		return nil
	}
	return others.check(limit, min(2*record, LongestRecord))
}

// Columns is what an input of very many columns needs, if their names make up
// so much text: once for those, and in each task for the cells of a row.
func Columns(count, text int) (once, eachTask Size) {
	// A task has room for copies of its longest record, in which the first cells fit.
	const covered, perName, perCell = 128 << 10, 16, 40
	if count <= covered {
		return 0, 0
	}
	return Size(perName*(count-covered) + 2*text), Size(perCell * (count - covered))
}
