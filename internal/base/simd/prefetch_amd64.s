#include "textflag.h"

// func Prefetch(texts []string)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ texts_base+0(FP), SI
	MOVQ texts_len+8(FP), CX
	JMP  test

next:
	MOVQ (SI), AX
	MOVQ 8(SI), BX
	PREFETCHT0 (AX)
	PREFETCHT0 -1(AX)(BX*1)
	SHRQ $1, BX
	PREFETCHT0 (AX)(BX*1)
	ADDQ $16, SI
	CMPQ BX, $64
	JLS  test
	SHRQ $1, BX
	ADDQ BX, AX
	PREFETCHT0 (AX)
	PREFETCHT0 (AX)(BX*2)

test:
	DECQ CX
	JGE  next
	RET
