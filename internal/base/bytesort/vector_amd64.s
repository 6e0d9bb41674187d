#include "go_asm.h"
#include "textflag.h"

// reversed is the lanes from 7 down to 0, which also turns a word's bytes round.
DATA  reversed<>+0(SB)/8, $0x0001020304050607
DATA  reversed<>+8(SB)/8, $0x08090a0b0c0d0e0f
GLOBL reversed<>(SB), RODATA|NOPTR, $16

// func loadVector(d *digester, windows []window, words []Word, entries []Entry)
TEXT ·loadVector(SB), NOSPLIT, $0-80
	MOVQ           d+0(FP), R15
	MOVQ           windows_base+8(FP), DI
	MOVQ           windows_len+16(FP), CX
	MOVQ           words_base+32(FP), SI
	MOVQ           words_len+40(FP), R13
	LEAQ           (SI)(CX*8), CX
	LEAQ           (-8*48)(SI)(R13*8), R13 // from here on, nothing is left to ask for
	MOVQ           entries_base+56(FP), R8
	MOVQ           digester_depth(R15), R9
	MOVQ           digester_indexMask(R15), R14
	MOVL           $const_goesOn, R10
	LEAQ           ·windowOf(SB), R11
	VMOVDQU        digester_first(R15), Y1
	VMOVDQU        digester_varying(R15), Y2
	VBROADCASTI128 reversed<>(SB), Y3

next:
	CMPQ       SI, R13
	JCC        fetched
	MOVQ       (8*48)(SI), AX
	ANDQ       R14, AX
	PREFETCHT0 (R8)(AX*8)
	MOVQ       (8*24)(SI), AX
	ANDQ       R14, AX
	MOVQ       Entry_address(R8)(AX*8), AX
	PREFETCHT0 (AX)(R9*1)
	PREFETCHT0 31(AX)(R9*1)

fetched:
	MOVQ    (SI), AX
	ANDQ    R14, AX
	MOVQ    Entry_address(R8)(AX*8), BX
	MOVL    Entry_KeyLen(R8)(AX*8), DX
	SUBL    R9, DX
	CMPL    DX, R10
	CMOVLHI R10, DX
	ADDQ    R9, BX
	LEAL    -1(BX), AX
	ANDL    $4095, AX
	CMPL    AX, $(4096-const_goesOn)
	JCC     pageEnd

whole:
	VMOVDQU (BX), Y4

loaded:
	SHLL    $6, DX
	VPAND   (R11)(DX*1), Y4, Y4
	VPOR    32(R11)(DX*1), Y4, Y4
	VPSHUFB Y3, Y4, Y4
	VMOVDQU Y4, (DI)
	VPXOR   Y1, Y4, Y4
	VPOR    Y4, Y2, Y2
	ADDQ    $32, DI
	ADDQ    $8, SI
	CMPQ    SI, CX
	JCS     next

	VMOVDQU Y2, digester_varying(R15)
	VZEROUPPER
	RET

	// The next page may not be there, so a short key is copied by bytes.
pageEnd:
	CMPL DX, R10
	JEQ  whole
	MOVQ DX, R12

byte:
	DECQ R12
	JLT  copied
	MOVB (BX)(R12*1), AX
	MOVB AX, (DI)(R12*1)
	JMP  byte

copied:
	VMOVDQU (DI), Y4
	JMP     loaded

// FIELD adds the chosen bits of a word of the window at DX to AX.
#define FIELD(at, shift) \
	MOVQ  at(DX), BX                       \
	PEXTQ (digester_chosen+at)(DI), BX, BX \
	SHLXQ shift, BX, BX                    \
	ORQ   BX, AX

// func digestVector(d *digester, words []Word, windows []window)
TEXT ·digestVector(SB), NOSPLIT, $0-56
	MOVQ d+0(FP), DI
	MOVQ words_base+8(FP), SI
	MOVQ words_len+16(FP), CX
	LEAQ (SI)(CX*8), CX
	MOVQ windows_base+32(FP), DX
	MOVQ digester_indexMask(DI), R9
	MOVQ (digester_shifts+0)(DI), R10
	MOVQ (digester_shifts+8)(DI), R11
	MOVQ (digester_shifts+16)(DI), R12
	MOVQ (digester_shifts+24)(DI), R13

next:
	MOVQ (SI), AX
	ANDQ R9, AX
	FIELD(0, R10)
	FIELD(8, R11)
	FIELD(16, R12)
	FIELD(24, R13)
	MOVQ AX, (SI)
	ADDQ $32, DX
	ADDQ $8, SI
	CMPQ SI, CX
	JCS  next
	RET

// func partitionVector(to, from []Word, pivot Word) int
TEXT ·partitionVector(SB), NOSPLIT, $0-64
	MOVQ         to_base+0(FP), DI
	MOVQ         from_base+24(FP), SI
	MOVQ         from_len+32(FP), CX
	LEAQ         (SI)(CX*8), R9
	LEAQ         -64(DI)(CX*8), R8    // the last vector of the gap
	LEAQ         ·lowsFirst(SB), R10
	VPBROADCASTQ pivot+48(FP), Z1

	// The odd words go first. The lanes beyond them count as low, and land in the gap.
	ANDL      $7, CX
	MOVL      $0xff, DX
	BZHIL     CX, DX, BX
	VMOVDQU64 (SI), Z0
	VPCMPUQ   $1, Z1, Z0, K1
	KMOVW     K1, AX
	ANDL      BX, AX
	XORL      DX, BX
	ORL       AX, BX
	VPMOVZXBQ (R10)(BX*8), Z2
	VPERMQ    Z0, Z2, Z0
	VMOVDQU64 Z0, (DI)
	VMOVDQU64 Z0, (R8)
	POPCNTL   AX, AX
	LEAQ      (SI)(CX*8), SI
	LEAQ      (DI)(AX*8), DI
	SUBQ      CX, AX
	LEAQ      (R8)(AX*8), R8

	// Each vector is stored at both ends of the gap, which is a whole number of vectors.
next:
	VMOVDQU64 (SI), Z0
	VPCMPUQ   $1, Z1, Z0, K1
	KMOVW     K1, AX
	VPMOVZXBQ (R10)(AX*8), Z2
	VPERMQ    Z0, Z2, Z0
	VMOVDQU64 Z0, (DI)
	VMOVDQU64 Z0, (R8)
	POPCNTL   AX, AX
	LEAQ      (DI)(AX*8), DI
	LEAQ      -64(R8)(AX*8), R8
	ADDQ      $64, SI
	CMPQ      SI, R9
	JCS       next

	SUBQ to_base+0(FP), DI
	SHRQ $3, DI
	MOVQ DI, ret+56(FP)
	VZEROUPPER
	RET

// The network is bitonic. LANESn compares each lane of a vector with the lane whose
// number differs by the bits n, and leaves the greater word in the later one.
#define EXCHANGE(v, later) \
	VPMINUQ   Z8, v, Z9        \
	VPMAXUQ   Z8, v, later, Z9 \
	VMOVDQA64 Z9, v

#define LANES1(v) VPSHUFD $0x4e, v, Z8; EXCHANGE(v, K1)
#define LANES2(v) VPERMQ $0x4e, v, Z8; EXCHANGE(v, K2)
#define LANES3(v) VPERMQ $0x1b, v, Z8; EXCHANGE(v, K2)
#define LANES4(v) VSHUFI64X2 $0x4e, v, v, Z8; EXCHANGE(v, K3)
#define LANES7(v) VPERMQ v, Z10, Z8; EXCHANGE(v, K3)

// CROSS compares two vectors lane by lane, and FLIP with the second one reversed.
#define CROSS(a, b) VMOVDQA64 b, Z8; VPMAXUQ Z8, a, b; VPMINUQ Z8, a, a
#define FLIP(a, b)  VPERMQ b, Z10, Z8; VPMAXUQ Z8, a, b; VPMINUQ Z8, a, a

#define EACH1(step) step(Z0)
#define EACH2(step) EACH1(step); step(Z1)
#define EACH4(step) EACH2(step); step(Z2); step(Z3)
#define EACH8(step) EACH4(step); step(Z4); step(Z5); step(Z6); step(Z7)

// SORT sorts each vector, and FINISH each one that is bitonic.
#define SORT(each)   each(LANES1); each(LANES3); each(LANES1); each(LANES7); each(LANES2); each(LANES1)
#define FINISH(each) each(LANES4); each(LANES2); each(LANES1)

// LOAD and STORE take the next vector's words. K4 has a bit for each that is left.
#define LOAD(v)  VMOVDQA64 Z11, v; VMOVDQU64 (SI), K4, v; KSHIFTRQ $8, K4, K4; ADDQ $64, SI
#define STORE(v) VMOVDQU64 v, K5, (DI); KSHIFTRQ $8, K5, K5; ADDQ $64, DI

// func networkVector(to, from []Word)
TEXT ·networkVector(SB), NOSPLIT, $0-48
	MOVQ       to_base+0(FP), DI
	MOVQ       from_base+24(FP), SI
	MOVQ       from_len+32(FP), CX
	MOVQ       $-1, AX
	BZHIQ      CX, AX, AX
	KMOVQ      AX, K4
	KMOVQ      AX, K5
	MOVL       $0xf0ccaa, AX
	KMOVD      AX, K1
	KSHIFTRD   $8, K1, K2
	KSHIFTRD   $16, K1, K3
	VPMOVZXBQ  reversed<>(SB), Z10
	VPTERNLOGQ $0xff, Z10, Z10, Z11   // the padding
	CMPQ       CX, $32
	JGT        eight
	CMPQ       CX, $16
	JGT        four
	CMPQ       CX, $8
	JGT        two

	EACH1(LOAD)
	SORT(EACH1)
	EACH1(STORE)
	VZEROUPPER
	RET

two:
	EACH2(LOAD)
	SORT(EACH2)
	FLIP(Z0, Z1)
	FINISH(EACH2)
	EACH2(STORE)
	VZEROUPPER
	RET

four:
	EACH4(LOAD)
	SORT(EACH4)
	FLIP(Z0, Z1); FLIP(Z2, Z3)
	FINISH(EACH4)
	FLIP(Z0, Z3); FLIP(Z1, Z2)
	CROSS(Z0, Z1); CROSS(Z2, Z3)
	FINISH(EACH4)
	EACH4(STORE)
	VZEROUPPER
	RET

eight:
	EACH8(LOAD)
	SORT(EACH8)
	FLIP(Z0, Z1); FLIP(Z2, Z3); FLIP(Z4, Z5); FLIP(Z6, Z7)
	FINISH(EACH8)
	FLIP(Z0, Z3); FLIP(Z1, Z2); FLIP(Z4, Z7); FLIP(Z5, Z6)
	CROSS(Z0, Z1); CROSS(Z2, Z3); CROSS(Z4, Z5); CROSS(Z6, Z7)
	FINISH(EACH8)
	FLIP(Z0, Z7); FLIP(Z1, Z6); FLIP(Z2, Z5); FLIP(Z3, Z4)
	CROSS(Z0, Z2); CROSS(Z1, Z3); CROSS(Z4, Z6); CROSS(Z5, Z7)
	CROSS(Z0, Z1); CROSS(Z2, Z3); CROSS(Z4, Z5); CROSS(Z6, Z7)
	FINISH(EACH8)
	EACH8(STORE)
	VZEROUPPER
	RET
