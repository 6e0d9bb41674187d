#include "go_asm.h"
#include "textflag.h"

// PROBE sets out to the buckets that accept each of the 32 bytes at base+CX.
#define PROBE(base, low, high, out) \
	VMOVDQU (base)(CX*1), out \
	VPSRLW  $4, out, Y3       \
	VPAND   Y6, out, out      \
	VPAND   Y6, Y3, Y3        \
	VPSHUFB out, low, out     \
	VPSHUFB Y3, high, Y3      \
	VPAND   Y3, out, out

// CANDIDATES sets AX to a bit for each of the 32 positions from CX that all probes accept.
#define CANDIDATES \
	PROBE(R8, Y8, Y9, Y0)    \
	PROBE(R9, Y10, Y11, Y1)  \
	PROBE(R10, Y12, Y13, Y2) \
	VPAND     Y1, Y0, Y0     \
	VPAND     Y2, Y0, Y0     \
	VPCMPEQB  Y7, Y0, Y0     \
	VPMOVMSKB Y0, AX         \
	NOTL      AX

// func probeVector(p *Prober, s string, from, last int) int
TEXT ·probeVector(SB), NOSPLIT, $0-48
	MOVQ           p+0(FP), DI
	MOVQ           s_base+8(FP), SI
	MOVQ           from+24(FP), CX
	MOVQ           last+32(FP), DX
	MOVQ           (Prober_offsets+0)(DI), R8
	MOVQ           (Prober_offsets+8)(DI), R9
	MOVQ           (Prober_offsets+16)(DI), R10
	ADDQ           SI, R8
	ADDQ           SI, R9
	ADDQ           SI, R10
	VBROADCASTI128 (Prober_nibbles+0)(DI), Y8
	VBROADCASTI128 (Prober_nibbles+16)(DI), Y9
	VBROADCASTI128 (Prober_nibbles+32)(DI), Y10
	VBROADCASTI128 (Prober_nibbles+48)(DI), Y11
	VBROADCASTI128 (Prober_nibbles+64)(DI), Y12
	VBROADCASTI128 (Prober_nibbles+80)(DI), Y13
	MOVL           $15, AX
	VMOVD          AX, X6
	VPBROADCASTB   X6, Y6
	VPXOR          X7, X7, X7
	CMPQ           CX, DX
	JGT            tail

block:
	CANDIDATES
	TESTL AX, AX
	JNZ   found
	ADDQ  $32, CX
	CMPQ  CX, DX
	JLE   block

tail:
	// The last block overlaps positions that are done; the shift drops those.
	MOVQ  CX, BX
	SUBQ  DX, BX
	MOVQ  DX, CX
	CANDIDATES
	ADDQ  BX, CX
	SHRXQ BX, AX, AX
	TESTL AX, AX
	JNZ   found
	MOVQ  $-1, ret+40(FP)
	VZEROUPPER
	RET

found:
	TZCNTL AX, AX
	ADDQ   CX, AX
	MOVQ   AX, ret+40(FP)
	VZEROUPPER
	RET
