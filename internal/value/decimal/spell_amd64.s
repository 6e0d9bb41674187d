#include "textflag.h"
#include "digits_amd64.h"

ALL(below1e8, 99999999)
ALL(below1e14, 99999999999999)
ALL(perTen, 0x199a199a199a199a)            // 2^16 / 10
ALL(tens, 0x000a000a000a000a)
ALL(zeros, 0x3030303030303030)
ALL(allButLast, 0x0001010101010101)
ALL(sixteen, 16)
LANES(slots, 0, 32, 16, 48)

// SPREAD is spread. It overwrites Y1, Y2, Y7 and Y8.
#define SPREAD(n) \
	FOURS(n, 32)                         \
	PAIRS(n, 16)                         \
	VPMULHUW perTen<>(SB), n, Y1         \
	VPMULLW  tens<>(SB), Y1, Y2          \
	VPSUBW   Y2, n, n                    \
	VPSLLW   $8, n, n                    \
	VPOR     Y1, n, n

// func spellFours(cells []string, numbers []Num, text []byte) int
TEXT ·spellFours(SB), NOSPLIT, $0-80
	MOVQ  cells_base+0(FP), R8
	MOVQ  cells_len+8(FP), R9
	MOVQ  numbers_base+24(FP), SI
	MOVQ  text_base+48(FP), DI
	XORL  CX, CX
	VPXOR Y13, Y13, Y13

four:
	LEAQ        4(CX), DX
	CMPQ        DX, R9
	JGT         done
	LOAD_NUMS
	VPCMPGTQ    below1e14<>(SB), Y0, Y2
	VPCMPGTQ    Y0, Y13, Y3
	VPOR        Y2, Y1, Y1
	VPOR        Y3, Y1, Y1
	VPTEST      Y1, Y1
	JNE         done

	// Y3 takes the digits before the last eight, in the lanes that Y4 marks.
	VPXOR    Y3, Y3, Y3
	VPCMPGTQ below1e8<>(SB), Y0, Y4
	VPTEST   Y4, Y4
	JEQ      last
	EIGHTS
	SPREAD(Y3)

last:
	SPREAD(Y0)
	LEADING(Y3, lowBits<>(SB), Y5)
	LEADING(Y0, allButLast<>(SB), Y1)
	VPANDN      Y1, Y4, Y1
	VPADDQ      Y5, Y1, Y1
	VPOR        zeros<>(SB), Y3, Y3
	VPOR        zeros<>(SB), Y0, Y0
	VPUNPCKLQDQ Y0, Y3, Y2
	VPUNPCKHQDQ Y0, Y3, Y3
	VMOVDQU     Y2, (DI)
	VMOVDQU     Y3, 32(DI)

	VMOVDQU      sixteen<>(SB), Y0
	VPSUBQ       Y1, Y0, Y0
	VMOVQ        DI, X2
	VPBROADCASTQ X2, Y2
	VPADDQ       slots<>(SB), Y1, Y1
	VPADDQ       Y2, Y1, Y1
	VPUNPCKLQDQ  Y0, Y1, Y2
	VPUNPCKHQDQ  Y0, Y1, Y3
	VMOVDQU      Y2, (R8)
	VMOVDQU      Y3, 32(R8)
	ADDQ         $(4*NUM_SIZE), SI
	ADDQ         $64, R8
	ADDQ         $64, DI
	MOVQ         DX, CX
	JMP          four

done:
	VZEROUPPER
	MOVQ CX, ret+72(FP)
	RET
