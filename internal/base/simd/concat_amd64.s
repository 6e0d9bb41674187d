#include "go_asm.h"
#include "textflag.h"

// func concatVector(dst []byte, at, gap int, pieces [][]string, from int, ends []uint32) int
TEXT ·concatVector(SB), NOSPLIT, $0-104
	MOVQ dst_base+0(FP), R8
	MOVQ dst_len+8(FP), R9
	LEAQ -32(R8)(R9*1), R9      // no piece may end beyond this
	MOVQ at+24(FP), DI
	ADDQ R8, DI
	MOVQ pieces_base+40(FP), R10
	MOVQ pieces_len+48(FP), R11
	LEAQ (R11)(R11*2), R11
	LEAQ (R10)(R11*8), R11      // the end of pieces
	MOVQ from+64(FP), R12
	SHLQ $4, R12                // the row, as an offset into a piece
	MOVQ ends_base+72(FP), R13
	XORL R14, R14               // rows done

row:
	CMPQ R14, ends_len+80(FP)
	JGE  done
	LEAQ const_LongestJoined(DI), R15
	CMPQ R15, R9
	CMOVQHI R9, R15             // nor may this row end beyond this
	ADDQ gap+32(FP), DI
	MOVQ R10, BX

piece:
	MOVQ (BX), AX
	MOVQ (AX)(R12*1), SI
	MOVQ 8(AX)(R12*1), CX
	LEAQ (DI)(CX*1), DX
	CMPQ DX, R15
	JHI  done
	LEAQ -1(CX), AX
	CMPQ AX, $32
	JCC  emptyOrLong
	MOVL SI, AX
	ANDL $4095, AX
	CMPL AX, $4064
	JHI  pageEnd
	VMOVDQU (SI), Y0
	VMOVDQU Y0, (DI)

copied:
	MOVQ DX, DI
	ADDQ $24, BX
	CMPQ BX, R11
	JCS  piece
	SUBQ R8, DX
	MOVL DX, (R13)(R14*4)
	ADDQ $16, R12
	INCQ R14
	JMP  row

emptyOrLong:
	TESTQ CX, CX
	JEQ   copied
	VMOVDQU -32(SI)(CX*1), Y1
	SUBQ  $32, CX
	XORL  AX, AX

stretch:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ $32, AX
	CMPQ AX, CX
	JLT  stretch
	VMOVDQU Y1, -32(DX)
	JMP  copied

pageEnd:
	MOVB -1(SI)(CX*1), AX
	MOVB AX, -1(DI)(CX*1)
	DECQ CX
	JNE  pageEnd
	JMP  copied

done:
	VZEROUPPER
	MOVQ R14, ret+96(FP)
	RET
