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

// func fieldEndWide(s string, n int, sep separator) int
TEXT ·fieldEndWide(SB), NOSPLIT, $0-40
	MOVQ s_base+0(FP), SI
	MOVQ s_len+8(FP), DX
	MOVQ n+16(FP), CX
	XORL DI, DI
	CMPB sep_blanks+24(FP), $0
	JNE  atBlanks
	MOVBLZX      sep_tab+25(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0

tabLoop:
	VPCMPEQB (SI)(DI*1), Y0, Y1
	VPCMPEQB 32(SI)(DI*1), Y0, Y2
	MASK
	POPCNTQ  AX, BX
	CMPQ     BX, CX
	JGE      found
	SUBQ     BX, CX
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
	POPCNTQ  AX, BX
	CMPQ     BX, CX
	JGE      found
	SUBQ     BX, CX
	ADDQ     $64, DI
	CMPQ     DI, DX
	JLT      blankLoop
	JMP      done

found:
	// Keep only set bit number CX of AX, counting from 1.
	DECL    CX
	XORL    BX, BX
	BTSQ    CX, BX
	PDEPQ   AX, BX, AX
	TZCNTQ  AX, AX
	ADDQ    AX, DI
	CMPQ    DI, DX
	CMOVQLT DI, DX

done:
	VZEROUPPER
	MOVQ DX, ret+32(FP)
	RET
