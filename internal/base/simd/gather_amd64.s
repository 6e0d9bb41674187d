#include "textflag.h"

// PAIR stores the headers of the two cells whose bounds are at the given addresses.
// Y2 holds the text's address and -1, twice.
#define PAIR(first, second, to) \
	VMOVQ     first, X0      \
	VMOVHPS   second, X0, X0 \
	VPMOVZXDQ X0, Y0         \
	VPSLLDQ   $8, Y0, Y1     \
	VPADDQ    Y2, Y0, Y0     \
	VPSUBQ    Y1, Y0, Y0     \
	VMOVDQU   Y0, to

// func cellsVector(dst []string, text string, bounds []uint32, stride int)
TEXT ·cellsVector(SB), NOSPLIT, $0-72
	MOVQ        dst_base+0(FP), DI
	MOVQ        dst_len+8(FP), CX
	MOVQ        bounds_base+40(FP), SI
	MOVQ        stride+64(FP), BX
	SHLQ        $2, BX
	LEAQ        (BX)(BX*2), DX
	VMOVQ       text_base+24(FP), X2
	MOVQ        $-1, AX
	VPINSRQ     $1, AX, X2, X2
	VINSERTI128 $1, X2, Y2, Y2

four:
	PAIR((SI), (SI)(BX*1), (DI))
	PAIR((SI)(BX*2), (SI)(DX*1), 32(DI))
	LEAQ (SI)(BX*4), SI
	ADDQ $64, DI
	SUBQ $4, CX
	JGT  four
	VZEROUPPER
	RET
