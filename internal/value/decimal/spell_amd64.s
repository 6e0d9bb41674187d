#include "go_asm.h"
#include "textflag.h"

#define LANES(name, a, b, c, d) \
	DATA  name<>+0(SB)/8, $a  \
	DATA  name<>+8(SB)/8, $b  \
	DATA  name<>+16(SB)/8, $c \
	DATA  name<>+24(SB)/8, $d \
	GLOBL name<>(SB), RODATA|NOPTR, $32
#define ALL(name, value) LANES(name, value, value, value, value)

ALL(small, (const_formSmall<<32))
ALL(below1e8, 99999999)
ALL(below1e14, 99999999999999)
ALL(twoTo52, 0x4330000000000000)           // as a float, whose low bits then are a whole number
ALL(halfBelow, 0x432fffffffffffff)         // 2^52 - 0.5
ALL(perHundredMillion, 0x3e45798ee2308c3a) // 1e-8
ALL(hundredMillion, 100000000)
ALL(perTenThousand, 0xd1b71759)            // 2^45 / 10^4
ALL(tenThousand, 10000)
ALL(perHundred, 0x147b147b147b147b)        // 2^19 / 100
ALL(hundreds, 0x0064006400640064)
ALL(perTen, 0x199a199a199a199a)            // 2^16 / 10
ALL(tens, 0x000a000a000a000a)
ALL(zeros, 0x3030303030303030)
ALL(eachDigit, 0x0101010101010101)
ALL(allButLast, 0x0001010101010101)
ALL(sixteen, 16)

// The lanes hold the rows 0, 2, 1 and 3, which unpacking puts back in order.
LANES(slots, 0, 32, 16, 48)

// SPREAD is spread. It overwrites Y1 and Y2.
#define SPREAD(n) \
	VPMULUDQ perTenThousand<>(SB), n, Y1 \
	VPSRLQ   $45, Y1, Y1                 \
	VPMULUDQ tenThousand<>(SB), Y1, Y2   \
	VPSUBQ   Y2, n, n                    \
	VPSLLQ   $32, n, n                   \
	VPOR     Y1, n, n                    \
	VPMULHUW perHundred<>(SB), n, Y1     \
	VPSRLW   $3, Y1, Y1                  \
	VPMULLW  hundreds<>(SB), Y1, Y2      \
	VPSUBW   Y2, n, n                    \
	VPSLLD   $16, n, n                   \
	VPOR     Y1, n, n                    \
	VPMULHUW perTen<>(SB), n, Y1         \
	VPMULLW  tens<>(SB), Y1, Y2          \
	VPSUBW   Y2, n, n                    \
	VPSLLW   $8, n, n                    \
	VPOR     Y1, n, n

// LEADING counts the leading zeros of digits, of those that which marks. It overwrites Y2.
#define LEADING(digits, which, count) \
	VPCMPGTB Y14, digits, Y2     \
	VPSUBQ   Y2, Y14, count      \
	VPOR     Y2, count, count    \
	VPANDN   which, count, count \
	VPSADBW  Y14, count, count

// func spellFours(cells []string, numbers []Num, text []byte) int
TEXT ·spellFours(SB), NOSPLIT, $0-80
	MOVQ  cells_base+0(FP), R8
	MOVQ  cells_len+8(FP), R9
	MOVQ  numbers_base+24(FP), SI
	MOVQ  text_base+48(FP), DI
	XORL  CX, CX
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
	VPXOR       small<>(SB), Y1, Y1
	VPCMPGTQ    below1e14<>(SB), Y0, Y2
	VPCMPGTQ    Y0, Y14, Y3
	VPOR        Y2, Y1, Y1
	VPOR        Y3, Y1, Y1
	VPTEST      Y1, Y1
	JNE         done

	// Y3 takes the digits before the last eight, in the lanes that Y4 marks.
	VPXOR    Y3, Y3, Y3
	VPCMPGTQ below1e8<>(SB), Y0, Y4
	VPTEST   Y4, Y4
	JEQ      last
	VPOR     twoTo52<>(SB), Y0, Y3
	VSUBPD   halfBelow<>(SB), Y3, Y3
	VMULPD   perHundredMillion<>(SB), Y3, Y3
	VROUNDPD $9, Y3, Y3
	VADDPD   twoTo52<>(SB), Y3, Y3
	VPXOR    twoTo52<>(SB), Y3, Y3
	VPMULUDQ hundredMillion<>(SB), Y3, Y1
	VPSUBQ   Y1, Y0, Y0
	SPREAD(Y3)

last:
	SPREAD(Y0)
	LEADING(Y3, eachDigit<>(SB), Y5)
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
	ADDQ         $(4*Num__size), SI
	ADDQ         $64, R8
	ADDQ         $64, DI
	MOVQ         DX, CX
	JMP          four

done:
	VZEROUPPER
	MOVQ CX, ret+72(FP)
	RET
