#include "textflag.h"

// func prefetch(data []byte, entries []entry)
TEXT ·prefetch(SB), NOSPLIT, $0-48
	MOVQ data_base+0(FP), DI
	MOVQ entries_base+24(FP), SI
	MOVQ entries_len+32(FP), CX
	JMP  test

next:
	MOVL 8(SI), AX  // entry.at
	MOVL 12(SI), BX // entry.size
	ADDQ DI, AX
	PREFETCHT0 (AX)
	PREFETCHT0 -1(AX)(BX*1)
	SHRL $1, BX
	PREFETCHT0 (AX)(BX*1)
	ADDQ $16, SI

test:
	DECQ CX
	JGE  next
	RET
