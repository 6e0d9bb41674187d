package simd

import "mrx/internal/base/processor"

// vectorized says that the assembly can run. Tests turn it off to compare.
var vectorized = processor.HasVectors

// scanning says so of the searches that other processors have too: for lines, tables and JSON.
var scanning = processor.HasVectors

// compressing lets indexVector list the offsets of a block with one instruction.
var compressing = processor.HasCompress

// lineEndsVector does the whole blocks of LineEnds, and says how far it came.
//
//go:noescape
func lineEndsVector(dst []uint32, want int, data []byte, newline byte) (n, at int)

// indexVector does what indexBlock does, for as long as there are whole blocks.
//
//go:noescape
func indexVector(s *tableState, data []byte, cells, rows []uint32)

// fieldVector may read around a line, but only in pages that hold part of it.
//
//go:noescape
func fieldVector(dst []Span, lines []string, skip int, blanks *Blanks)

// concatVector may read past a piece, but only in pages that hold part of it.
//
//go:noescape
func concatVector(dst []byte, at, gap int, pieces [][]string, from int, ends []uint32) int

// probeVector does Candidates for the positions before end, which is at least
// probeBlock. If dst is nil, it stops at the first. It may read s before from.
//
//go:noescape
func probeVector(p *Prober, dst []int, s string, from, end int) (n, at int)

// writeRowsVector may read past a cell, but only in pages that hold part of it.
//
//go:noescape
func writeRowsVector(at *rowCursor, dst []byte, columns []Column, end int)

//go:noescape
func markJSONVector(stops, nonDigits []byte, text string)

// cellsVector does Cells for a positive multiple of four. It stores without a write barrier.
//
//go:noescape
func cellsVector(dst []string, text string, bounds []uint32, stride int)
