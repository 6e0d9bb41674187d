#include "textflag.h"

// Four numbers are three vectors. With c for a coefficient, t for the tail of scale
// and form, and w for the pointer, they are: c t w c, t w c t, and w c t w.
#define START \
	MOVQ         out_base+0(FP), DI; \
	MOVQ         out_len+8(FP), CX; \
	MOVQ         data_base+24(FP), SI; \
	VPBROADCASTQ tail+48(FP), Y8; \
	VPXOR        Y7, Y7, Y7; \
	VPBLENDD     $0x0c, Y8, Y7, Y9; \
	VPBLENDD     $0xc3, Y8, Y7, Y10; \
	VPBLENDD     $0x30, Y8, Y7, Y11; \
	XORL         AX, AX; \
	ANDQ         $~3, CX; \
	JZ           done

// STORE writes the coefficients in Y0. Overwriting a pointer needs a write barrier, so that is left to Go.
#define STORE \
	MOVQ     16(DI), DX; \
	ORQ      40(DI), DX; \
	ORQ      64(DI), DX; \
	ORQ      88(DI), DX; \
	JNZ      done; \
	VPERMQ   $0x40, Y0, Y1; \
	VPBLENDD $0x3c, Y9, Y1, Y1; \
	VMOVDQU  Y1, (DI); \
	VPBLENDD $0xcf, Y10, Y0, Y2; \
	VMOVDQU  Y2, 32(DI); \
	VPERMQ   $0x0c, Y0, Y3; \
	VPBLENDD $0xf3, Y11, Y3, Y3; \
	VMOVDQU  Y3, 64(DI); \
	ADDQ     $96, DI; \
	ADDQ     $4, AX; \
	CMPQ     AX, CX; \
	JB       four

// func widenInt32s(out []Num, data []byte, tail uint64) int
TEXT ·widenInt32s(SB), NOSPLIT, $0-64
	START

four:
	VPMOVSXDQ (SI)(AX*4), Y0
	STORE

done:
	VZEROUPPER
	MOVQ AX, ret+56(FP)
	RET

// func widenInt64s(out []Num, data []byte, tail uint64) int
TEXT ·widenInt64s(SB), NOSPLIT, $0-64
	START
	VPCMPEQQ Y12, Y12, Y12
	VPSLLQ   $63, Y12, Y12

four:
	VMOVDQU  (SI)(AX*8), Y0
	VPCMPEQQ Y12, Y0, Y1
	VPTEST   Y1, Y1
	JNZ      done
	STORE

done:
	VZEROUPPER
	MOVQ AX, ret+56(FP)
	RET

// func widenDoubles(out []Num, data []byte, tail uint64, power float64) int
TEXT ·widenDoubles(SB), NOSPLIT, $0-72
	START
	VBROADCASTSD power+56(FP), Y6
	VPCMPEQQ     Y12, Y12, Y12
	VPSRLQ       $1, Y12, Y12     // all but the sign
	MOVQ         $0x430c6bf526340000, DX // sureDouble
	VMOVQ        DX, X13
	VPBROADCASTQ X13, Y13
	MOVQ         $0x4338000000000000, DX // 1.5 * 2^52: a sum with it is rounded, and has the integer in its lowest bits
	VMOVQ        DX, X14
	VPBROADCASTQ X14, Y14

four:
	VMOVUPD   (SI)(AX*8), Y4
	VMULPD    Y6, Y4, Y0
	VADDPD    Y14, Y0, Y0
	VSUBPD    Y14, Y0, Y1
	VDIVPD    Y6, Y1, Y2
	VCMPPD    $0, Y4, Y2, Y2 // equal
	VANDPD    Y12, Y1, Y1
	VCMPPD    $1, Y13, Y1, Y1 // less
	VANDPD    Y2, Y1, Y1
	VMOVMSKPD Y1, DX
	CMPL      DX, $15
	JNE       done
	VPSUBQ    Y14, Y0, Y0
	STORE

done:
	VZEROUPPER
	MOVQ AX, ret+64(FP)
	RET

// Where the words of eight Nums come from: 0 to 7 are coefficients, and 8 to 15 tails.
DATA interleave<>+0(SB)/8, $0x0a02000901000800
DATA interleave<>+8(SB)/8, $0x05000c04000b0300
DATA interleave<>+16(SB)/8, $0x000f07000e06000d
GLOBL interleave<>(SB), RODATA|NOPTR, $24

#define FILL(value, vector) MOVQ value, AX; VPBROADCASTQ AX, vector
#define MASK(value, mask) MOVL value, AX; KMOVW AX, mask
#define FLOOR(vector) VRNDSCALEPD $9, vector, vector

// For 10^k: the inverse of 5^k modulo 2^64, the greatest quotient by 10^k, and k.
DATA zeros<>+0(SB)/8, $0xc767074b22e90e21
DATA zeros<>+8(SB)/8, $184467440737
DATA zeros<>+16(SB)/8, $8
DATA zeros<>+24(SB)/8, $0xd288ce703afb7e91
DATA zeros<>+32(SB)/8, $1844674407370955
DATA zeros<>+40(SB)/8, $4
DATA zeros<>+48(SB)/8, $0x8f5c28f5c28f5c29
DATA zeros<>+56(SB)/8, $184467440737095516
DATA zeros<>+64(SB)/8, $2
DATA zeros<>+72(SB)/8, $0xcccccccccccccccd
DATA zeros<>+80(SB)/8, $1844674407370955161
DATA zeros<>+88(SB)/8, $1
GLOBL zeros<>(SB), RODATA|NOPTR, $96

// STRIP divides the coefficients in Z3 by 10^k where that leaves no remainder, and the scales in Z1 allow it.
#define STRIP(at, k) \
	VPMULLQ.BCST zeros<>+at(SB), Z3, Z4; \
	VPRORQ       k, Z4, Z4; \
	VPCMPQ.BCST  $5, zeros<>+(at+16)(SB), Z1, K2; \
	VPCMPUQ.BCST $2, zeros<>+(at+8)(SB), Z4, K2, K2; \
	VMOVDQA64    Z4, K2, Z3; \
	VPSUBQ.BCST  zeros<>+(at+16)(SB), Z1, K2, Z1

// func shortestEights(out []Num, data []byte) (all bool)
TEXT ·shortestEights(SB), NOSPLIT, $0-49
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), CX
	MOVQ data_base+24(FP), SI
	VMOVUPD   ·floatPow10+0(SB), Z16
	VMOVUPD   ·floatPow10+64(SB), Z17
	VMOVUPD   ·floatPow10+128(SB), Z18
	VPMOVZXBQ interleave<>+0(SB), Z19
	VPMOVZXBQ interleave<>+8(SB), Z20
	VPMOVZXBQ interleave<>+16(SB), Z21
	FILL($0x7fffffffffffffff, Z22)
	FILL($1074, Z23)
	FILL($72, Z24)                 // one less than the most binary places with a scale of 22
	FILL($78913, Z25)              // log10(2) * 2^18
	FILL($(78913+(1<<18)), Z26)
	FILL($16, Z27)
	FILL($0x3fb999999999999a, Z28) // 0.1
	FILL($0x4024000000000000, Z29) // 10
	FILL($0x3fe0000000000000, Z30) // 0.5
	FILL($0x7ff0000000000000, Z31) // the exponent
	FILL($0x3ca0000000000000, Z15) // 2^-53
	FILL($(1<<32), Z14)            // formSmall
	FILL($1, Z13)
	MASK($0xdb, K4) // the words of each vector that are no pointers
	MASK($0xb6, K5)
	MASK($0x6d, K6)
	KXNORB K7, K7, K7

eight:
	VMOVUPD     (SI), Z12
	VPANDQ      Z22, Z12, Z0
	VPSRLQ      $52, Z0, Z1
	VPSUBQ      Z1, Z23, Z1
	VPCMPUQ     $2, Z24, Z1, K1
	KANDB       K1, K7, K7
	VMOVAPD.Z   Z0, K1, Z0
	VPMULUDQ    Z25, Z1, Z1
	VPADDQ      Z26, Z1, Z1
	VPSRLQ      $18, Z1, Z1     // the scale
	VMOVDQA64   Z1, Z2
	VPERMI2PD   Z17, Z16, Z2
	VPTESTMQ    Z27, Z1, K2
	VPERMPD     Z18, Z1, K2, Z2 // its power of ten

	// The scaled double is exactly Z3, a whole number, plus Z4. What rounds to it lies within Z5,
	// and adding that to Z4 is exact too, since 3 * 5^22 has 53 bits.
	VMULPD      Z2, Z0, Z3
	VMOVAPD     Z3, Z4
	VFMSUB231PD Z2, Z0, Z4
	VPANDQ      Z31, Z0, Z5
	VMULPD      Z15, Z5, Z5
	VMULPD      Z2, Z5, Z5
	VADDPD      Z5, Z4, Z6
	VSUBPD      Z5, Z4, Z7
	FLOOR(Z6)
	FLOOR(Z7)

	// Z3 is ten times Z8, plus a small Z9. Z6 becomes the tens beyond Z8 at the top of the span.
	VMULPD       Z28, Z3, Z8
	FLOOR(Z8)
	VMOVAPD      Z3, Z9
	VFNMADD231PD Z29, Z8, Z9
	VADDPD       Z9, Z6, Z6
	VADDPD       Z9, Z7, Z7
	VADDPD       Z30, Z6, Z6
	VMULPD       Z28, Z6, Z6
	FLOOR(Z6)
	VMULPD       Z29, Z6, Z9
	VCMPPD       $1, Z9, Z7, K2 // the span holds a multiple of ten
	VMOVAPD      Z8, K2, Z3
	VMOVAPD      Z6, K2, Z4
	VPSUBQ       Z13, Z1, K2, Z1
	VCVTPD2QQ    Z3, Z3
	VCVTPD2QQ    Z4, Z4
	VPADDQ       Z4, Z3, Z3
	STRIP(0, $8)
	STRIP(24, $4)
	STRIP(48, $2)
	STRIP(72, $1)

	VPSRAQ      $63, Z12, Z12
	VPXORQ      Z12, Z3, Z3
	VPSUBQ.Z    Z12, Z3, K1, Z3
	VPORQ.Z     Z14, Z1, K1, Z1
	VMOVDQA64   Z3, Z4
	VMOVDQA64   Z3, Z5
	VPERMT2Q.Z  Z1, Z19, K4, Z3
	VPERMT2Q.Z  Z1, Z20, K5, Z4
	VPERMT2Q.Z  Z1, Z21, K6, Z5
	VMOVDQU64   Z3, (DI)
	VMOVDQU64   Z4, 64(DI)
	VMOVDQU64   Z5, 128(DI)
	ADDQ $192, DI
	ADDQ $64, SI
	SUBQ $8, CX
	JNZ  eight
	KORTESTB K7, K7
	SETCS    all+48(FP)
	VZEROUPPER
	RET
