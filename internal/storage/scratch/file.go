package scratch

import "os"

// File is a file in scratch space.
type File = os.File
