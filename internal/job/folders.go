package job

// Folders reports whether the result is a folder for each value of PartitionBy.
func (w Writing) Folders() bool { return w.PartitionBy != nil && w.Parts == 0 }

// Directory reports whether the result is a directory.
func (w Writing) Directory() bool { return w.Parts > 0 || w.Folders() }
