package memory

// Faulted takes what recover gives under debug.SetPanicOnFault, and reports
// whether it is a read of a mapping whose file has gone. Other panics go on.
func Faulted(cause any) bool {
	_, fault := cause.(interface{ Addr() uintptr })
	if cause != nil && !fault {
		panic(cause)
	}
	return fault
}
