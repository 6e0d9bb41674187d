#include "go_asm.h"
#include "textflag.h"

// DIGIT turns the prefix in AX into its digit.
#define DIGIT \
	SHRXQ R8, AX, BX  \
	SHRXQ R9, AX, DX  \
	SHRXQ R10, AX, AX \
	ANDL  R11, BX     \
	ANDL  R12, DX     \
	ANDL  R13, AX     \
	ORL   BX, DX      \
	ORL   DX, AX

// func scatterVector(d *digit, to, from []Entry, ends []uint32)
TEXT ·scatterVector(SB), NOSPLIT, $0-80
	MOVQ    d+0(FP), AX
	MOVBLZX digit_shifts(AX), R8
	MOVBLZX digit_shifts+1(AX), R9
	MOVBLZX digit_shifts+2(AX), R10
	MOVL    digit_masks(AX), R11
	MOVL    digit_masks+4(AX), R12
	MOVL    digit_masks+8(AX), R13
	MOVQ    to_base+8(FP), DI
	MOVQ    from_base+32(FP), SI
	MOVQ    from_len+40(FP), CX
	SHLQ    $4, CX
	ADDQ    SI, CX
	MOVQ    ends_base+56(FP), R14

count:
	MOVQ (SI), AX
	DIGIT
	INCL (R14)(AX*4)
	ADDQ $16, SI
	CMPQ SI, CX
	JCS  count

	XORL AX, AX
	XORL BX, BX

sum:
	MOVL (R14)(BX*4), DX
	MOVL AX, (R14)(BX*4)
	ADDL DX, AX
	INCQ BX
	CMPQ BX, ends_len+64(FP)
	JLT  sum

	MOVQ from_base+32(FP), SI

move:
	MOVQ  (SI), AX
	MOVOU (SI), X0
	DIGIT
	MOVL  (R14)(AX*4), BX
	LEAL  1(BX), DX
	MOVL  DX, (R14)(AX*4)
	SHLQ  $4, BX
	MOVOU X0, (DI)(BX*1)
	PREFETCHT0 64(DI)(BX*1)     // the bucket's next line
	ADDQ  $16, SI
	CMPQ  SI, CX
	JCS   move
	RET
