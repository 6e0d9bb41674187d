#include "textflag.h"

#define ONE(i) \
	MOVL  (4*i)(SI)(AX*4), DX; \
	CMPQ  DX, R8; \
	JAE   done; \
	ADDQ  DX, DX; \
	MOVOU (BX)(DX*8), X0; \
	MOVOU X0, (16*i)(DI)

// func gatherText(out, entries []string, codes []uint32) int
TEXT ·gatherText(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ entries_base+24(FP), BX
	MOVQ entries_len+32(FP), R8
	MOVQ codes_base+48(FP), SI
	MOVQ codes_len+56(FP), CX
	XORL AX, AX
	ANDQ $~3, CX
	JZ   done

four:
	ONE(0)
	ONE(1)
	ONE(2)
	ONE(3)
	ADDQ $64, DI
	ADDQ $4, AX
	CMPQ AX, CX
	JB   four

done:
	MOVQ AX, ret+72(FP)
	RET
