#include "go_asm.h"
#include "textflag.h"

#define ALL(value, low, vector) MOVQ $value, AX; VMOVQ AX, low; VPBROADCASTQ low, vector

// Where each lane has its digits. The lanes hold the rows 0, 2, 1 and 3, which unpacking puts back in order.
DATA slots<>+0(SB)/8, $0
DATA slots<>+8(SB)/8, $8
DATA slots<>+16(SB)/8, $16
DATA slots<>+24(SB)/8, $24
GLOBL slots<>(SB), RODATA|NOPTR, $32

// func spellFours(cells []string, numbers []Num, text []byte) int
TEXT ·spellFours(SB), NOSPLIT, $0-80
	MOVQ cells_base+0(FP), R8
	MOVQ cells_len+8(FP), R9
	MOVQ numbers_base+24(FP), SI
	MOVQ text_base+48(FP), DI
	XORL CX, CX
	ALL((const_formSmall<<32), X4, Y4)
	ALL(99999999, X5, Y5)
	ALL(0xd1b71759, X6, Y6)            // 2^45 / 10^4
	ALL(10000, X7, Y7)
	ALL(0x147b147b147b147b, X8, Y8)    // 2^19 / 100
	ALL(0x0064006400640064, X9, Y9)    // 100
	ALL(0x199a199a199a199a, X10, Y10)  // 2^16 / 10
	ALL(0x000a000a000a000a, X11, Y11)  // 10
	ALL(0x3030303030303030, X12, Y12)  // '0'
	ALL(0x0001010101010101, X13, Y13)  // the digits that may be left out
	VPXOR Y14, Y14, Y14

four:
	LEAQ        4(CX), DX
	CMPQ        DX, R9
	JGT         done
	VMOVDQU     (SI), X0
	VINSERTI128 $1, Num__size(SI), Y0, Y0
	VMOVDQU     (2*Num__size)(SI), X2
	VINSERTI128 $1, (3*Num__size)(SI), Y2, Y2
	VPUNPCKHQDQ Y2, Y0, Y1
	VPUNPCKLQDQ Y2, Y0, Y0
	VPXOR       Y4, Y1, Y1
	VPCMPGTQ    Y5, Y0, Y2
	VPCMPGTQ    Y0, Y14, Y3
	VPOR        Y2, Y1, Y1
	VPOR        Y3, Y1, Y1
	VPTEST      Y1, Y1
	JNE         done

	// This is spread.
	VPMULUDQ Y6, Y0, Y1
	VPSRLQ   $45, Y1, Y1
	VPMULUDQ Y7, Y1, Y2
	VPSUBQ   Y2, Y0, Y0
	VPSLLQ   $32, Y0, Y0
	VPOR     Y1, Y0, Y0
	VPMULHUW Y8, Y0, Y1
	VPSRLW   $3, Y1, Y1
	VPMULLW  Y9, Y1, Y2
	VPSUBW   Y2, Y0, Y0
	VPSLLD   $16, Y0, Y0
	VPOR     Y1, Y0, Y0
	VPMULHUW Y10, Y0, Y1
	VPMULLW  Y11, Y1, Y2
	VPSUBW   Y2, Y0, Y0
	VPSLLW   $8, Y0, Y0
	VPOR     Y1, Y0, Y0
	VPOR     Y12, Y0, Y1
	VMOVDQU  Y1, (DI)

	// Y1 counts the leading zeros, and Y0 the other digits.
	VPCMPGTB Y14, Y0, Y0
	VPSUBQ   Y0, Y14, Y1
	VPOR     Y0, Y1, Y1
	VPANDN   Y13, Y1, Y1
	VPSADBW  Y14, Y1, Y1
	VPBROADCASTQ slots<>+8(SB), Y0
	VPSUBQ   Y1, Y0, Y0

	VMOVQ        DI, X2
	VPBROADCASTQ X2, Y2
	VPADDQ       slots<>(SB), Y1, Y1
	VPADDQ       Y2, Y1, Y1
	VPUNPCKLQDQ  Y0, Y1, Y2
	VPUNPCKHQDQ  Y0, Y1, Y3
	VMOVDQU      Y2, (R8)
	VMOVDQU      Y3, 32(R8)
	ADDQ         $(4*Num__size), SI
	ADDQ         $64, R8
	ADDQ         $32, DI
	MOVQ         DX, CX
	JMP          four

done:
	VZEROUPPER
	MOVQ CX, ret+72(FP)
	RET
