#include "go_asm.h"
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

// The shuffle that moves bytes one place to the front.
DATA following<>+0(SB)/8, $0x0807060504030201
DATA following<>+8(SB)/8, $0x100f0e0d0c0b0a09
DATA following<>+16(SB)/8, $0x1817161514131211
DATA following<>+24(SB)/8, $0x001f1e1d1c1b1a19
GLOBL following<>(SB), RODATA|NOPTR, $32

#define FILL(value, vector) MOVQ value, AX; VPBROADCASTQ AX, vector

// func spellSmalls(cells []string, numbers []Num, text []byte) (done, size int)
TEXT ·spellSmalls(SB), NOSPLIT, $0-88
	MOVQ      cells_base+0(FP), R8
	MOVQ      cells_len+8(FP), R9
	MOVQ      numbers_base+24(FP), SI
	MOVQ      text_base+48(FP), DI
	VMOVDQU64 following<>(SB), Y16
	FILL($109951163, Y17)          // 2^40 / 1e4
	FILL($10000, Y18)
	FILL($0x147b147b147b147b, Y19) // 2^19 / 100
	FILL($0x0064006400640064, Y20)
	FILL($0x199a199a199a199a, Y21) // 2^16 / 10
	FILL($0x09ff09ff09ff09ff, Y22) // 10*256 - 1
	FILL($0x2e2e2e2e2e2e2e2e, Y23) // '.'
	FILL($0x3030303030303030, Y24) // '0', and in the first byte '-'
	MOVL         $1, AX
	KMOVD        AX, K1
	MOVL         $'-', AX
	VPBROADCASTB AX, K1, Y24
	MOVQ         $0xabcc77118461cefd, R12 // 2^90 / 1e8
	MOVQ         $(const_formSmall<<32+const_longDigits-3), R13
	XORL         R10, R10
	JMP          test

next:
	MOVQ R13, CX
	SUBQ Num_scale(SI), CX
	CMPQ CX, $(const_longDigits-3)
	JHI  done

	// The words of Y0 get nothing, and then three parts of eight digits.
	MOVQ        Num_coef(SI), R11
	MOVQ        R11, DX
	NEGQ        DX
	CMOVQMI     R11, DX
	SHRQ        $63, R11
	MOVQ        DX, R14
	MULXQ       R12, AX, DX
	SHRQ        $26, DX
	MULXQ       R12, AX, BX
	SHRQ        $26, BX
	IMUL3Q      $100000000, DX, AX
	SUBQ        AX, R14
	IMUL3Q      $100000000, BX, AX
	SUBQ        AX, DX
	VMOVQ       BX, X0
	VPSLLDQ     $8, X0, X0
	VMOVQ       DX, X1
	VPINSRQ     $1, R14, X1, X1
	VINSERTI128 $1, X1, Y0, Y0

	// Each part is halved three times, into a digit for each byte.
	VPMULUDQ Y17, Y0, Y1
	VPSRLQ   $40, Y1, Y1
	VPMULUDQ Y18, Y1, Y2
	VPSUBQ   Y2, Y0, Y0
	VPSLLQ   $32, Y0, Y0
	VPOR     Y1, Y0, Y0
	VPMULHUW Y19, Y0, Y1
	VPSRLW   $3, Y1, Y1
	VPMULLW  Y20, Y1, Y2
	VPSUBW   Y2, Y0, Y0
	VPSLLD   $16, Y0, Y0
	VPOR     Y1, Y0, Y0
	VPMULHUW Y21, Y0, Y1
	VPMULLW  Y22, Y1, Y1
	VPSLLW   $8, Y0, Y0
	VPSUBW   Y1, Y0, Y0

	// AX has the bit of the point, for which the whole digits make way. BX gets the bytes to keep.
	MOVL      $4, AX
	SHLXL     CX, AX, AX
	LEAL      -1(AX), DX
	KMOVD     DX, K1
	KMOVD     AX, K2
	VPERMB    Y0, Y16, K1, Y0
	VPTESTMB  Y0, Y0, K3
	KMOVD     K3, BX
	ANDNL     BX, AX, BX
	SHRL      $1, AX
	ORL       AX, BX
	BSRL      BX, CX
	INCL      CX
	MOVL      BX, AX
	NEGL      AX
	ORL       AX, BX
	BZHIL     CX, BX, BX
	ORL       R11, BX
	KMOVD     BX, K3
	VPADDB    Y24, Y0, Y0
	VMOVDQU8  Y23, K2, Y0
	VPCOMPRESSB Y0, K3, Y0
	VMOVDQU   Y0, (DI)
	POPCNTL   BX, BX
	MOVQ      DI, (R8)
	MOVQ      BX, 8(R8)
	ADDQ      BX, DI
	ADDQ      $16, R8
	ADDQ      $Num__size, SI
	INCQ      R10

test:
	CMPQ R10, R9
	JLT  next

done:
	VZEROUPPER
	SUBQ text_base+48(FP), DI
	MOVQ R10, done+72(FP)
	MOVQ DI, size+80(FP)
	RET
