#include "go_asm.h"
#include "textflag.h"

// The lanes hold the numbers 0, 4, 1, 5, 2, 6, 3 and 7, so that unpacking restores their order.
DATA order<>+0(SB)/8, $0x150912060f030c00  // the word of each one's coefficient
DATA order<>+8(SB)/8, $0x7030602050104000  // its slot
DATA order<>+16(SB)/8, $0x0001020304050607 // the shuffle that reverses words
DATA order<>+24(SB)/8, $0x08090a0b0c0d0e0f
GLOBL order<>(SB), RODATA|NOPTR, $32

#define FILL(value, vector) MOVQ value, AX; VPBROADCASTQ AX, vector

// SPLIT moves the multiples of 1e8 from a whole double to high.
#define SPLIT(x, high) \
	VMULPD       Z20, x, high; \
	VRNDSCALEPD  $9, high, high; \
	VFNMADD231PD Z21, high, x

// FOURS turns a double of eight digits into two words of four.
#define FOURS(x) \
	VCVTPD2QQ x, x; \
	VPMULUDQ  Z25, x, Z9; \
	VPSRLQ    $40, Z9, Z9; \
	VPMULUDQ  Z26, Z9, Z9; \
	VPADDQ    Z9, x, x

// PAIRS turns each word into two base-100 digits.
#define PAIRS(x) \
	VPMULHUW Z27, x, Z9; \
	VPSRLW   $3, Z9, Z9; \
	VPMULLW  Z28, Z9, Z9; \
	VPADDW   Z9, x, x

// LAST counts the bits that precede the lowest that is set.
#define LAST(x, count) \
	VPSUBQ   x, Z31, count; \
	VPANDQ   x, count, count; \
	VPLZCNTQ count, count

// func smallKeysVector(dst []byte, keys []string, numbers []decimal.Num, flip uint64) int
TEXT ·smallKeysVector(SB), NOSPLIT, $0-88
	MOVQ            dst_base+0(FP), DI
	MOVQ            keys_base+24(FP), R8
	MOVQ            keys_len+32(FP), R9
	MOVQ            numbers_base+48(FP), SI
	VPBROADCASTQ    flip+72(FP), Z14
	VPMOVZXBQ       order<>+0(SB), Z16
	VPMOVZXBQ       order<>+8(SB), Z18
	VBROADCASTI32X4 order<>+16(SB), Z19
	FILL($1, Z15)
	VPADDQ Z15, Z16, Z17
	FILL($0x3e45798ee2308c3a, Z20) // 1e-8, which is rounded up
	FILL($0x4197d78400000000, Z21) // 1e8
	FILL($0x4024000000000000, Z22) // 10
	FILL($100000000, Z23)
	FILL($(1<<32), Z24)            // the form of a small number
	FILL($109951163, Z25)          // 2^40 / 1e4
	FILL($(65536-10000), Z26)
	FILL($0x147b147b147b147b, Z27) // 2^19 / 100
	FILL($0x009c009c009c009c, Z28) // 256 - 100
	FILL($0x0101010101010101, Z29)
	FILL($56, Z30)
	FILL($64, Z13)
	FILL($(const_classUsual+10), Z12)
	FILL($const_classZero, Z11)
	FILL($const_classEmpty, Z10)
	VPXORQ Z31, Z31, Z31
	MOVL   $0xa0, AX
	KMOVB  AX, K6 // the lanes whose numbers lie in the third vector
	MOVL   $0xa8, AX
	KMOVB  AX, K7 // and whose scales do
	XORL   CX, CX

eight:
	VMOVDQU64 (SI), Z0
	VMOVDQA64 Z0, Z1
	VPERMT2Q  64(SI), Z16, Z0
	VPERMT2Q  64(SI), Z17, Z1
	VPERMQ    128(SI), Z16, K6, Z0
	VPERMQ    128(SI), Z17, K7, Z1
	VPTESTNMQ Z1, Z1, K5 // missing
	VPXORQ    Z24, Z1, Z1
	VPCMPUQ   $1, Z13, Z1, K1
	KORTESTB  K1, K5
	JCC       done
	VPTESTNMQ Z0, Z0, K4 // zero or missing
	VPSRAQ    $63, Z0, Z8
	VPXORQ    Z14, Z8, Z8
	VPABSQ    Z0, Z0

	// A first quotient by 1e8 may be one too many, or too few. Splitting its remainder mends that.
	VCVTQQ2PD   Z0, Z2
	VMULPD      Z20, Z2, Z2
	VRNDSCALEPD $9, Z2, Z2
	VCVTPD2QQ   Z2, Z3
	VPMULLQ     Z23, Z3, Z3
	VPSUBQ      Z3, Z0, Z0
	VPMOVQ2M    Z0, K1
	VPADDQ      Z23, Z0, K1, Z0
	VCVTQQ2PD   Z15, Z3
	VSUBPD      Z3, Z2, K1, Z2
	VCVTQQ2PD   Z0, Z0

	// An odd scale gains a zero. Z4, Z2 and Z0 get four, eight and eight digits, and Z1 the class.
	VPTESTMQ Z15, Z1, K1
	VMULPD   Z22, Z0, K1, Z0
	VMULPD   Z22, Z2, K1, Z2
	VPADDQ   Z15, Z1, Z1
	VPSRLQ   $1, Z1, Z1
	VPSUBQ   Z1, Z12, Z1
	SPLIT(Z0, Z3)
	VADDPD   Z3, Z2, Z2
	SPLIT(Z2, Z4)

	// The ten base-100 digits go to the top of Z2 and Z0, and lose their leading zeros.
	FOURS(Z0)
	FOURS(Z2)
	VCVTPD2QQ  Z4, Z4
	VPSLLQ     $48, Z4, Z4
	VPSLLQ     $16, Z2, Z2
	VPSRLQ     $16, Z0, Z3
	VPTERNLOGQ $0xfe, Z4, Z3, Z2
	VPSLLQ     $48, Z0, Z0
	PAIRS(Z2)
	PAIRS(Z0)
	VPTESTNMQ  Z2, Z2, K1
	VMOVDQA64  Z0, K1, Z2
	VMOVDQA64  Z31, K1, Z0
	VPLZCNTQ   Z2, Z3
	VPANDQ     Z30, Z3, Z3
	VPSHLDVQ   Z3, Z0, Z2
	VPSLLVQ    Z3, Z0, Z0
	VPADDQ     Z13, Z3, K1, Z3
	VPSRLQ     $3, Z3, Z3
	VPSUBQ     Z3, Z1, Z1

	// Z3 is the bits before the last digit that is not zero, which alone is not marked.
	LAST(Z2, Z3)
	LAST(Z0, Z4)
	VPANDQ     Z30, Z3, Z3
	VPANDQ     Z30, Z4, Z4
	VPTESTMQ   Z0, Z0, K1
	VPADDQ     Z13, Z4, K1, Z3
	VPSLLQ     $56, Z15, Z5
	VPSRLVQ    Z4, Z5, Z4
	VPSRLVQ    Z3, Z5, Z5
	VPADDQ     Z2, Z2, Z2
	VPADDQ     Z0, Z0, Z0
	VPTERNLOGQ $0x96, Z29, Z5, Z2
	VPTERNLOGQ $0x96, Z29, Z4, Z0

	VPSHRDQ     $8, Z2, Z0, Z0
	VPSHRDQ     $8, Z1, Z2, Z2
	VPXORQ      Z8, Z0, Z0
	VPXORQ      Z8, Z2, Z2
	VPSHUFB     Z19, Z0, Z0
	VPSHUFB     Z19, Z2, Z2
	VMOVDQA64   Z11, K4, Z2
	VMOVDQA64   Z10, K5, Z2
	VPUNPCKLQDQ Z0, Z2, Z4
	VPUNPCKHQDQ Z0, Z2, Z5
	VMOVDQU64   Z4, (DI)
	VMOVDQU64   Z5, 64(DI)

	VPSRLQ       $3, Z3, Z3
	VPADDQ       Z15, Z3, Z3
	VPADDQ       Z15, Z3, Z3
	VMOVDQA64    Z15, K4, Z3
	VPBROADCASTQ DI, Z0
	VPADDQ       Z18, Z0, Z0
	VPUNPCKLQDQ  Z3, Z0, Z4
	VPUNPCKHQDQ  Z3, Z0, Z5
	VMOVDQU64    Z4, (R8)
	VMOVDQU64    Z5, 64(R8)

	ADDQ $192, SI
	ADDQ $128, DI
	ADDQ $128, R8
	ADDQ $8, CX
	CMPQ CX, R9
	JLT  eight

done:
	VZEROUPPER
	MOVQ CX, ret+80(FP)
	RET
