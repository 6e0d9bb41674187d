#include "go_asm.h"
#include "textflag.h"

// SPECIALS leaves in AX a bit for each special byte of Y0.
#define SPECIALS \
	VPCMPEQB  Y0, Y1, Y5 \
	VPCMPEQB  Y0, Y2, Y6 \
	VPXOR     Y0, Y3, Y0 \
	VPCMPGTB  Y0, Y4, Y0 \
	VPOR      Y5, Y6, Y5 \
	VPOR      Y5, Y0, Y0 \
	VPMOVMSKB Y0, AX

// DI is where the next cell goes, BX its column, and R12 its row as an offset into Cells.
//
// func writeRowsVector(at *rowCursor, dst []byte, columns []Column, end int)
TEXT ·writeRowsVector(SB), NOSPLIT, $0-64
	MOVQ         at+0(FP), R8
	VPBROADCASTB rowCursor_specials+0(R8), Y1
	VPBROADCASTB rowCursor_specials+1(R8), Y2
	VPBROADCASTB rowCursor_specials+2(R8), Y3
	VPBROADCASTB rowCursor_specials+3(R8), Y4

	MOVQ   dst_base+8(FP), DI
	MOVQ   dst_len+16(FP), R9
	LEAQ   -const_RowSlack(DI)(R9*1), R9 // nothing may end beyond this
	ADDQ   rowCursor_written(R8), DI
	MOVQ   columns_base+32(FP), R10
	MOVQ   columns_len+40(FP), R11
	IMUL3Q $Column__size, R11, R11
	ADDQ   R10, R11
	IMUL3Q $Column__size, rowCursor_column(R8), BX
	ADDQ   R10, BX
	MOVQ   rowCursor_row(R8), R12
	SHLQ   $4, R12
	MOVQ   end+56(FP), R13
	SHLQ   $4, R13

cell:
	MOVQ  Column_Cells(BX), AX
	MOVQ  (AX)(R12*1), SI
	MOVQ  8(AX)(R12*1), CX
	LEAQ  (DI)(CX*1), DX           // the end of the cell
	MOVQ  Column_After+8(BX), R14
	ADDQ  DX, R14                  // and of what follows it
	CMPQ  R14, R9
	JGT   done
	TESTQ CX, CX
	JEQ   after
	LEAL  31(SI)(CX*1), AX
	TESTL $4064, AX
	JEQ   done
	MOVQ  DI, R15

stretch:
	VMOVDQU (SI), Y0
	VMOVDQU Y0, (R15)
	SPECIALS
	CMPQ    CX, $32
	JGT     long
	BZHIL   CX, AX, AX
	JEQ     after
	CMPB    Column_Verbatim(BX), $0
	JEQ     done

after:
	MOVQ Column_After(BX), SI

afterStretch:
	VMOVDQU (SI), Y0
	VMOVDQU Y0, (DX)
	ADDQ    $32, SI
	ADDQ    $32, DX
	CMPQ    DX, R14
	JLT     afterStretch
	MOVQ    R14, DI
	ADDQ    $Column__size, BX
	CMPQ    BX, R11
	JLT     cell
	MOVQ    R10, BX
	ADDQ    $16, R12
	CMPQ    R12, R13
	JLT     cell

done:
	VZEROUPPER
	SUBQ dst_base+8(FP), DI
	MOVQ DI, rowCursor_written(R8)
	SHRQ $4, R12
	MOVQ R12, rowCursor_row(R8)
	SUBQ R10, BX
	MOVL BX, AX
	XORL DX, DX
	MOVL $Column__size, CX
	DIVL CX
	MOVQ AX, rowCursor_column(R8)
	RET

long:
	ADDQ  $32, SI
	ADDQ  $32, R15
	SUBQ  $32, CX
	TESTL AX, AX
	JEQ   stretch
	CMPB  Column_Verbatim(BX), $0
	JNE   stretch
	JMP   done
