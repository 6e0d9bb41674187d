#include "go_asm.h"
#include "textflag.h"

// func skipVector(p *probes, text []byte) int
TEXT ·skipVector(SB), NOSPLIT, $0-40
	MOVQ p+0(FP), DI
	MOVQ text_base+8(FP), SI
	MOVQ text_len+16(FP), CX
	MOVQ probes_middle(DI), R8
	MOVQ probes_last(DI), R9

	// CX is the last place from which all three loads lie in the text.
	SUBQ R9, CX
	SUBQ $32, CX
	ADDQ SI, R8
	ADDQ SI, R9
	VPBROADCASTB probes_bytes(DI), Y0
	VPBROADCASTB (probes_bytes+1)(DI), Y1
	VPBROADCASTB (probes_bytes+2)(DI), Y2
	VPBROADCASTB probes_ignored(DI), Y3
	MOVQ $-32, AX

next:
	ADDQ $32, AX
	CMPQ AX, CX
	JGT  done
	VPOR      (SI)(AX*1), Y3, Y4
	VPOR      (R8)(AX*1), Y3, Y5
	VPOR      (R9)(AX*1), Y3, Y6
	VPCMPEQB  Y0, Y4, Y4
	VPCMPEQB  Y1, Y5, Y5
	VPCMPEQB  Y2, Y6, Y6
	VPAND     Y4, Y5, Y5
	VPAND     Y5, Y6, Y6
	VPMOVMSKB Y6, DX
	TZCNTL    DX, DX
	JCS       next
	ADDQ      DX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
