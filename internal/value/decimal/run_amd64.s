#include "go_asm.h"
#include "textflag.h"

// From byte n on, this is the shuffle that moves n digits to the end of a vector.
DATA alignRight<>+0(SB)/8, $0x8080808080808080
DATA alignRight<>+8(SB)/8, $0x8080808080808080
DATA alignRight<>+16(SB)/8, $0x0706050403020100
DATA alignRight<>+24(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL alignRight<>(SB), RODATA|NOPTR, $32

// From byte n on, this is what makes the last n lanes of a shuffle step over the mark.
DATA skipMark<>+16(SB)/8, $0x0101010101010101
DATA skipMark<>+24(SB)/8, $0x0101010101010101
GLOBL skipMark<>(SB), RODATA|NOPTR, $32

#define SPREAD(value, vector) MOVL value, AX; VMOVD AX, vector; VPBROADCASTD vector, vector

// func parseRunAVX(dst []Num, src []string, mark byte) int
TEXT ·parseRunAVX(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	LEAQ alignRight<>(SB), R12
	LEAQ skipMark<>(SB), R13
	MOVBLZX mark+48(FP), AX
	VMOVD AX, X8
	VPBROADCASTB X8, X8
	SPREAD($0x30303030, X9)  // '0'
	SPREAD($0x76767676, X10) // sets the top bit of what is no digit
	SPREAD($0x010a010a, X11) // 10, 1
	SPREAD($0x00010064, X12) // 100, 1
	SPREAD($0x00012710, X13) // 10000, 1
	TESTQ R8, R8
	JZ    done

next:
	MOVQ (SI), BX  // text
	MOVQ 8(SI), CX // length
	LEAQ -1(CX), AX
	CMPQ AX, $16
	JAE  done

	// The load must stay in the page, even after a sign.
	LEAL  17(BX), AX
	ANDL  $4095, AX
	CMPL  AX, $17
	JB    done

	// Overwriting a pointer needs a write barrier, so that is left to Go.
	CMPQ Num_wide(DI), $0
	JNE  done

	XORL  R9, R9 // 1 if negative
	CMPB  (BX), $'-'
	SETEQ R9
	SUBL  R9, CX

	// Only the mark may be among the digits, once.
	VMOVDQU   (BX)(R9*1), X0
	VPCMPEQB  X8, X0, X1
	VPSUBB    X9, X0, X0
	VPADDUSB  X10, X0, X2
	VPMOVMSKB X1, DX
	VPMOVMSKB X2, AX
	BZHIL     CX, DX, DX
	BZHIL     CX, AX, AX
	BLSRL     DX, R10
	XORL      DX, AX
	ORL       R10, AX
	JNZ       done

	// CX becomes the count of digits, and DX of those after the mark.
	POPCNTL DX, AX
	SUBL    AX, CX
	JZ      done
	BLSMSKL DX, DX
	SHRL    $1, DX
	NOTL    DX
	BZHIL   CX, DX, DX
	POPCNTL DX, DX

	VMOVDQU    (R12)(CX*1), X1
	VPADDB     (R13)(DX*1), X1, X1
	VPSHUFB    X1, X0, X0
	VPMADDUBSW X11, X0, X0
	VPMADDWD   X12, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X13, X0, X0
	VMOVQ      X0, AX
	MOVL       AX, BX
	SHRQ       $32, AX
	IMUL3Q     $100000000, BX, BX
	ADDQ       BX, AX
	SUBQ       R9, AX
	NEGQ       R9
	XORQ       R9, AX

	MOVQ AX, Num_coef(DI)
	MOVL DX, Num_scale(DI)
	MOVL $const_formSmall, Num_form(DI)
	ADDQ $Num__size, DI
	ADDQ $16, SI
	DECQ R8
	JNZ  next

done:
	MOVQ src_len+32(FP), AX
	SUBQ R8, AX
	MOVQ AX, ret+56(FP)
	RET
