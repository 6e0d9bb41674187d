#include "textflag.h"

// func PrefetchAt(data []byte, offsets []uint32)
TEXT ·PrefetchAt(SB), NOSPLIT, $0-48
	MOVQ data_base+0(FP), DI
	MOVQ offsets_base+24(FP), SI
	MOVQ offsets_len+32(FP), CX
	JMP  test

next:
	MOVL (SI), AX
	PREFETCHT0 (DI)(AX*1)
	PREFETCHT0 31(DI)(AX*1)
	ADDQ $4, SI

test:
	DECQ CX
	JGE  next
	RET
