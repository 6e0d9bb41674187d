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
