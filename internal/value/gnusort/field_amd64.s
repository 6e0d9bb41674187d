#include "textflag.h"

// Indexed by the low four bits of a byte, this gives the byte itself only for a
// space, a tab and a newline.
DATA blanks<>+0(SB)/8, $0x0000000000000020
DATA blanks<>+8(SB)/8, $0x00000000000a0900
GLOBL blanks<>(SB), RODATA|NOPTR, $16

// MASK gathers the comparisons in Y1 and Y2 into a bit a byte in AX.
#define MASK \
	VPMOVMSKB Y1, AX \
	VPMOVMSKB Y2, BX \
	SHLQ      $32, BX \
	ORQ       BX, AX

// LOCATE sets end to the place of set bit number count of AX, from 1, if AX has
// that many and the place is in the line. It takes R11, the bits set, off count.
#define LOCATE(count, end) \
	LEAQ    -1(count), R12 \
	SHLXQ   R12, R13, BX \
	PDEPQ   AX, BX, BX \
	TZCNTQ  BX, BX \
	ADDQ    DI, BX \
	CMPQ    BX, DX \
	CMOVQGT DX, BX \
	CMPQ    R12, R11 \
	CMOVQCS BX, end \
	SUBQ    R11, count

// func fieldEndsWide(s string, m, n int, sep separator) (mth, nth int)
TEXT ·fieldEndsWide(SB), NOSPLIT, $0-56
	MOVQ    s_base+0(FP), SI
	MOVQ    s_len+8(FP), DX
	MOVQ    m+16(FP), R14
	MOVQ    n+24(FP), CX
	XORL    DI, DI
	MOVL    $1, R13
	MOVQ    DX, R9
	TESTQ   R14, R14
	CMOVQEQ DI, R9
	MOVQ    DX, R10
	TESTQ   CX, CX
	CMOVQEQ DI, R10
	CMPB    sep_blanks+32(FP), $0
	JNE     atBlanks

	MOVBLZX      sep_tab+33(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0

tabLoop:
	VPCMPEQB (SI)(DI*1), Y0, Y1
	VPCMPEQB 32(SI)(DI*1), Y0, Y2
	MASK
	POPCNTQ  AX, R11
	LOCATE(R14, R9)
	LOCATE(CX, R10)
	JLE      done
	ADDQ     $64, DI
	CMPQ     DI, DX
	JLT      tabLoop
	JMP      done

atBlanks:
	VBROADCASTI128 blanks<>(SB), Y0
	MOVL           $1, R8 // whether a blank, or nothing, precedes these 64 bytes

blankLoop:
	VMOVDQU  (SI)(DI*1), Y3
	VMOVDQU  32(SI)(DI*1), Y4
	VPSHUFB  Y3, Y0, Y1
	VPSHUFB  Y4, Y0, Y2
	VPCMPEQB Y3, Y1, Y1
	VPCMPEQB Y4, Y2, Y2
	MASK
	LEAQ     (R8)(AX*2), BX
	MOVQ     AX, R8
	SHRQ     $63, R8
	ANDNQ    AX, BX, AX // blanks that follow something else
	POPCNTQ  AX, R11
	LOCATE(R14, R9)
	LOCATE(CX, R10)
	JLE      done
	ADDQ     $64, DI
	CMPQ     DI, DX
	JLT      blankLoop

done:
	VZEROUPPER
	MOVQ R9, mth+40(FP)
	MOVQ R10, nth+48(FP)
	RET
