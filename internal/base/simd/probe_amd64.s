#include "go_asm.h"
#include "textflag.h"

// PROBE sets out to the buckets that accept each of the 32 bytes at base+R11.
#define PROBE(base, low, high, out) \
	VMOVDQU (base)(R11*1), out \
	VPSRLW  $4, out, Y3        \
	VPAND   Y6, out, out       \
	VPAND   Y6, Y3, Y3         \
	VPSHUFB out, low, out      \
	VPSHUFB Y3, high, Y3       \
	VPAND   Y3, out, out

// func probeVector(p *Prober, dst []int, s string, from, end int) (n, at int)
//
// CX is the position, and DX that of the last block. R8 to R10 are s at each
// probe's offset. DI is where the next candidate goes, and R12 where dst is full.
TEXT ·probeVector(SB), NOSPLIT, $0-80
	MOVQ    p+0(FP), AX
	MOVQ    dst_base+8(FP), DI
	MOVQ    dst_len+16(FP), R12
	MOVQ    s_base+32(FP), SI
	MOVQ    from+48(FP), CX
	MOVQ    end+56(FP), R14
	LEAQ    -32(R14), DX
	LEAQ    (-8*const_Slack)(DI)(R12*8), R12
	MOVQ    (Prober_offsets+0)(AX), R8
	MOVQ    (Prober_offsets+8)(AX), R9
	MOVQ    (Prober_offsets+16)(AX), R10
	ADDQ    SI, R8
	ADDQ    SI, R9
	ADDQ    SI, R10
	MOVBLZX Prober_literal(AX), SI
	TESTL   SI, SI
	JZ      tables

	VPBROADCASTB (Prober_only+0)(AX), Y8
	VPBROADCASTB (Prober_only+1)(AX), Y10
	VPBROADCASTB (Prober_only+2)(AX), Y12
	TESTQ        DI, DI
	JNZ          more
	LEAQ         -32(DX), BX
	JMP          moreLiteral

	// A search for one candidate passes over two blocks at a time until they have one.
	// The processor's own prefetching stops at the end of each page.
skipLiteral:
	PREFETCHT0 2048(R8)(CX*1)
	VPCMPEQB   (R8)(CX*1), Y8, Y0
	VPCMPEQB   (R9)(CX*1), Y10, Y1
	VPCMPEQB   (R10)(CX*1), Y12, Y2
	VPCMPEQB   32(R8)(CX*1), Y8, Y3
	VPCMPEQB   32(R9)(CX*1), Y10, Y4
	VPCMPEQB   32(R10)(CX*1), Y12, Y5
	VPAND      Y1, Y0, Y0
	VPAND      Y4, Y3, Y3
	VPAND      Y2, Y0, Y0
	VPAND      Y5, Y3, Y3
	VPOR       Y3, Y0, Y0
	VPMOVMSKB  Y0, AX
	TESTL      AX, AX
	JNZ        more
	ADDQ       $64, CX

moreLiteral:
	CMPQ CX, BX
	JLE  skipLiteral
	JMP  more

tables:
	VBROADCASTI128 (Prober_nibbles+0)(AX), Y8
	VBROADCASTI128 (Prober_nibbles+16)(AX), Y9
	VBROADCASTI128 (Prober_nibbles+32)(AX), Y10
	VBROADCASTI128 (Prober_nibbles+48)(AX), Y11
	VBROADCASTI128 (Prober_nibbles+64)(AX), Y12
	VBROADCASTI128 (Prober_nibbles+80)(AX), Y13
	MOVL           $15, AX
	VMOVD          AX, X6
	VPBROADCASTB   X6, Y6
	VPXOR          X7, X7, X7
	TESTQ          DI, DI
	JNZ            more
	JMP            moreTables

skipTables:
	PREFETCHT0 2048(R8)(R11*1)
	PROBE(R8, Y8, Y9, Y0)
	PROBE(R9, Y10, Y11, Y1)
	PROBE(R10, Y12, Y13, Y2)
	VPAND      Y1, Y0, Y0
	VPTEST     Y2, Y0
	JNZ        more
	ADDQ       $32, CX

moreTables:
	MOVQ CX, R11
	CMPQ CX, DX
	JLE  skipTables
	JMP  more

lookup:
	PROBE(R8, Y8, Y9, Y0)
	PROBE(R9, Y10, Y11, Y1)
	PROBE(R10, Y12, Y13, Y2)
	VPAND     Y1, Y0, Y0
	VPAND     Y2, Y0, Y0
	VPCMPEQB  Y7, Y0, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	JMP       probed

block:
	// The last block overlaps positions that are done; a shift drops those.
	MOVQ      CX, R11
	CMPQ      CX, DX
	CMOVQGT   DX, R11
	TESTL     SI, SI
	JZ        lookup
	VPCMPEQB  (R8)(R11*1), Y8, Y0
	VPCMPEQB  (R9)(R11*1), Y10, Y1
	VPCMPEQB  (R10)(R11*1), Y12, Y2
	VPAND     Y1, Y0, Y0
	VPAND     Y2, Y0, Y0
	VPMOVMSKB Y0, AX

probed:
	MOVQ  CX, BX
	SUBQ  R11, BX
	SHRXL BX, AX, AX
	TESTQ DI, DI
	JZ    first

emit:
	// With no candidate this writes rubbish, and does not count it.
	TZCNTL  AX, BX
	ADDQ    CX, BX
	MOVQ    BX, (DI)
	LEAQ    8(DI), BX
	TESTL   AX, AX
	CMOVQNE BX, DI
	LEAL    -1(AX), BX
	ANDL    BX, AX
	JNZ     emit
	ADDQ    $32, CX
	CMPQ    DI, R12
	JAE     done

more:
	CMPQ CX, R14
	JLT  block
	JMP  done

first:
	TESTL AX, AX
	JNZ   found
	ADDQ  $32, CX
	JMP   more

found:
	TZCNTL AX, AX
	ADDQ   AX, CX

done:
	SUBQ dst_base+8(FP), DI
	SHRQ $3, DI
	MOVQ DI, n+64(FP)
	MOVQ CX, at+72(FP)
	VZEROUPPER
	RET
