#include "textflag.h"

#define SPREAD(value, x, y) MOVL value, AX; VMOVD AX, x; VPBROADCASTB x, y

// func markJSONVector(stops, nonDigits []byte, text string)
TEXT ·markJSONVector(SB), NOSPLIT, $0-64
	MOVQ stops_base+0(FP), DI
	MOVQ stops_len+8(FP), DX
	MOVQ nonDigits_base+24(FP), BX
	MOVQ text_base+48(FP), SI
	SPREAD($0x02, X1, Y1) // puts the quote right after the control characters
	SPREAD($0x20, X2, Y2)
	SPREAD($0x5c, X3, Y3) // backslash
	SPREAD($0x46, X4, Y4) // puts the digits at the top of the signed bytes
	SPREAD($0x76, X5, Y5) // the digit 0, so moved
	XORL CX, CX

block:
	VMOVDQU   (SI)(CX*8), Y0
	VPADDB    Y0, Y4, Y8
	VPCMPGTB  Y8, Y5, Y8
	VPCMPEQB  Y0, Y3, Y6
	VPXOR     Y0, Y1, Y0
	VPMINUB   Y0, Y2, Y7
	VPCMPEQB  Y0, Y7, Y0
	VPOR      Y0, Y6, Y0
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y8, R8
	MOVL      AX, (DI)(CX*1)
	MOVL      R8, (BX)(CX*1)
	ADDQ      $4, CX
	CMPQ      CX, DX
	JLT       block
	VZEROUPPER
	RET
