package job

// RunsCommands reports whether the job starts programs of the user's.
func (j Job) RunsCommands() bool { return false }
