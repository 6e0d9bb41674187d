// Package output forwards to encode and publish until its last importer has moved.
package output

import (
	"mrx/internal/output/encode"
	"mrx/internal/output/publish"
)

type (
	Style       = encode.Style
	Encoder     = encode.Encoder
	Codec       = encode.Codec
	Compressor  = encode.Compressor
	Target      = publish.Target
	Destination = publish.Destination
	Disk        = publish.Disk
	System      = publish.System
	Frame       = publish.Frame
	Framed      = publish.Framed
)

const Plain, Gzip, Zstd = encode.Plain, encode.Gzip, encode.Zstd

var (
	NewEncoder, CodecOfName, NewCompressor, CheckUTF8 = encode.NewEncoder, encode.CodecOfName, encode.NewCompressor, encode.CheckUTF8
	NewChartWriter, NewTableWriter                    = encode.NewChartWriter, encode.NewTableWriter
	Extension, Unkept                                 = encode.Extension, encode.Unkept
	Create, NewFramed, IsInherited                    = publish.Create, publish.NewFramed, publish.IsInherited
)
