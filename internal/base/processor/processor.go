// Package processor is the one place that asks what the processor can do.
package processor

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

// HasVectors says that mrx's amd64 assembly can run. Where it is false, each
// routine's portable twin does the work.
var HasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT && cpu.X86.HasPCLMULQDQ

// HasCompress says that AVX-512's VPCOMPRESSB can run as well.
var HasCompress = HasVectors && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VBMI2

// SlowExtract says that PEXT takes time for each bit, as on AMD's processors before Zen 3.
var SlowExtract = (cpuid.CPU.VendorID == cpuid.AMD || cpuid.CPU.VendorID == cpuid.Hygon) && cpuid.CPU.Family < 0x19

// HasAES says that the processor has instructions for AES.
var HasAES = cpu.X86.HasAES || cpu.ARM64.HasAES
