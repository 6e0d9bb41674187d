#include "go_asm.h"
#include "textflag.h"

// Sixteen bytes from offset 16-n have n bytes set.
DATA leadingBytes<>+0(SB)/8, $-1
DATA leadingBytes<>+8(SB)/8, $-1
DATA leadingBytes<>+16(SB)/8, $0
DATA leadingBytes<>+24(SB)/8, $0
GLOBL leadingBytes<>(SB), RODATA|NOPTR, $32

// func hashVector(h *hasher, slots []uint32, keys []string, probes []tableKey, homes []uint32, others []int32) int
TEXT ·hashVector(SB), NOSPLIT, $0-136
	MOVQ h+0(FP), R15
	MOVQ slots_base+8(FP), R8
	MOVQ keys_base+32(FP), R9
	MOVQ probes_base+56(FP), R10
	MOVQ homes_base+80(FP), R11
	MOVQ others_base+104(FP), R12
	LEAQ leadingBytes<>+16(SB), R13
	MOVQ hasher_shift(R15), R14
	XORL DI, DI

next:
	CMPQ DI, keys_len+40(FP)
	JGE  done
	MOVQ (R9), SI
	MOVQ 8(R9), CX
	LEAQ -1(CX), AX
	CMPQ AX, $const_inlineKey
	JCC  other
	MOVL SI, AX
	ANDL $4095, AX
	CMPL AX, $4080
	JHI  other
	MOVQ R13, BX
	SUBQ CX, BX
	MOVQ (SI), DX
	MOVQ 8(SI), AX
	ANDQ (BX), DX
	ANDQ 8(BX), AX
	SHLQ $56, CX
	ORQ  CX, AX
	MOVQ DX, (R10)
	MOVQ AX, 8(R10)
	XORQ hasher_mixers(R15), DX
	XORQ hasher_mixers+8(R15), AX
	MULXQ AX, AX, DX
	XORQ DX, AX
	IMULQ hasher_mixers+16(R15), AX
	SHRXQ R14, AX, AX
	MOVL AX, (R11)(DI*4)
	PREFETCHT0 (R8)(AX*4)

step:
	ADDQ $16, R9
	ADDQ $16, R10
	INCQ DI
	JMP  next

other:
	MOVL DI, (R12)
	ADDQ $4, R12
	JMP  step

done:
	SUBQ others_base+104(FP), R12
	SHRQ $2, R12
	MOVQ R12, ret+128(FP)
	RET

// func matchVector(slots []uint32, known, probes []tableKey, homes, groups []uint32, unsolved []int32) int
TEXT ·matchVector(SB), NOSPLIT, $0-152
	MOVQ slots_base+0(FP), R8
	MOVQ known_base+24(FP), R9
	MOVQ probes_base+48(FP), R10
	MOVQ homes_base+72(FP), R11
	MOVQ homes_len+80(FP), CX
	MOVQ groups_base+96(FP), R12
	MOVQ unsolved_base+120(FP), R13
	XORL DI, DI
	XORL SI, SI
	XORL BX, BX
	TESTQ CX, CX
	JEQ  done

look:
	MOVL (R11)(DI*4), AX
	MOVL (R8)(AX*4), AX
	MOVL AX, (R12)(DI*4)
	SHLQ $4, AX
	PREFETCHT0 (R9)(AX*1)
	INCQ DI
	CMPQ DI, CX
	JLT  look

compare:
	MOVL (R12)(SI*4), AX
	SHLQ $4, AX
	MOVQ (R9)(AX*1), DX
	MOVQ 8(R9)(AX*1), AX
	XORQ (R10), DX
	XORQ 8(R10), AX
	ORQ  DX, AX
	MOVL SI, (R13)(BX*4)
	NEGQ AX
	ADCQ $0, BX                 // keeps the row if the keys differ
	ADDQ $16, R10
	INCQ SI
	CMPQ SI, CX
	JLT  compare

done:
	MOVQ BX, ret+144(FP)
	RET
