#include "textflag.h"

DATA space<>+0(SB)/8, $0x2020202020202020
DATA space<>+8(SB)/8, $0x2020202020202020
GLOBL space<>(SB), RODATA|NOPTR, $16

// Adding this takes the bytes from tab to CR to the top five signed values.
DATA toTop<>+0(SB)/8, $0x7272727272727272
DATA toTop<>+8(SB)/8, $0x7272727272727272
GLOBL toTop<>(SB), RODATA|NOPTR, $16

DATA belowTop<>+0(SB)/8, $0x7a7a7a7a7a7a7a7a
DATA belowTop<>+8(SB)/8, $0x7a7a7a7a7a7a7a7a
GLOBL belowTop<>(SB), RODATA|NOPTR, $16

// BLANKS adds to AX the white space among the 16 bytes at an offset from SI.
#define BLANKS(at) \
	MOVOU    at(SI), X0; \
	MOVO     X0, X1;     \
	PCMPEQB  X2, X0;     \
	PADDB    X3, X1;     \
	PCMPGTB  X4, X1;     \
	POR      X1, X0;     \
	PMOVMSKB X0, DX;     \
	SHLQ     $at, DX;    \
	ORQ      DX, AX

DATA places<>+0(SB)/8, $0x0706050403020100
DATA places<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA places<>+16(SB)/8, $0x1716151413121110
DATA places<>+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA places<>+32(SB)/8, $0x2726252423222120
DATA places<>+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA places<>+48(SB)/8, $0x3736353433323130
DATA places<>+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL places<>(SB), RODATA|NOPTR, $64

// FOUR stores the next four words, whose offsets and lengths are bytes of Z16.
// Those beyond the last still point into s, as the collector requires.
#define FOUR(at) \
	VPMOVZXBQ X16, Z18;          \
	VPADDQ    Z17, Z18, Z18;     \
	VMOVDQU64 Z18, at(DI);       \
	VALIGNQ   $1, Z16, Z16, Z16

// func cutBlock(s string, words *blockWords, records *blockRecords, record int32) (n, used int)
TEXT ·cutBlock(SB), NOSPLIT, $0-56
	MOVQ  s_base+0(FP), SI
	MOVQ  s_len+8(FP), CX
	TESTQ CX, CX
	JEQ   portable
	CMPB  mrx∕internal∕base∕processor·HasCompress(SB), $0
	JNE   compress
	MOVL  SI, DX
	ANDL  $4095, DX
	CMPL  DX, $(4096-64)
	JHI   portable

	// AX starts as the bits past the end of s.
	XORL    DX, DX
	MOVQ    $-1, AX
	SHLQ    CX, AX
	CMPQ    CX, $64
	CMOVQCC DX, AX

	MOVOU space<>(SB), X2
	MOVOU toTop<>(SB), X3
	MOVOU belowTop<>(SB), X4
	BLANKS(0)
	BLANKS(16)
	BLANKS(32)
	BLANKS(48)

	// R8 marks the starts of words, and AX the bytes after their ends.
	MOVQ AX, R8
	NOTQ R8
	LEAQ (R8)(R8*1), DX
	ANDQ DX, AX
	NOTQ DX
	ANDQ DX, R8

	MOVQ   records+24(FP), DI
	MOVL   record+32(FP), DX
	MOVQ   DX, X0
	PSHUFD $0, X0, X0
	MOVOU  X0, 0(DI)
	MOVOU  X0, 16(DI)
	MOVOU  X0, 32(DI)
	MOVOU  X0, 48(DI)
	MOVOU  X0, 64(DI)
	MOVOU  X0, 80(DI)
	MOVOU  X0, 96(DI)
	MOVOU  X0, 112(DI)

	MOVQ  words+16(FP), DI
	XORL  BX, BX
	TESTQ AX, AX
	JEQ   done

word:
	// A processor without TZCNT runs it as BSF, which agrees unless given zero.
	TZCNTQ R8, CX
	TZCNTQ AX, DX
	SUBQ   CX, DX
	ADDQ   SI, CX
	MOVQ   CX, 0(DI)
	MOVQ   DX, 8(DI)
	ADDQ   $16, DI
	INCQ   BX
	LEAQ   -1(R8), CX
	ANDQ   CX, R8
	LEAQ   -1(AX), CX
	ANDQ   CX, AX
	JNE    word

done:
	MOVQ    BX, n+40(FP)
	MOVL    $64, DX
	TZCNTQ  R8, CX
	TESTQ   R8, R8
	CMOVQEQ DX, CX
	MOVQ    CX, used+48(FP)
	RET

portable:
	JMP ·cutBlockPortable(SB)

	// With AVX-512 no branch depends on the number of words, up to sixteen.
compress:
	MOVL         $64, DX
	CMPQ         CX, DX
	CMOVQGT      DX, CX
	MOVQ         $-1, AX
	BZHIQ        CX, AX, AX
	KMOVQ        AX, K1
	VMOVDQU8.Z   (SI), K1, Z16
	VPBROADCASTQ space<>(SB), Z17
	VPCMPB       $4, Z17, Z16, K1, K1
	VPBROADCASTQ toTop<>(SB), Z17
	VPBROADCASTQ belowTop<>(SB), Z18
	VPADDB       Z17, Z16, Z16
	VPCMPB       $2, Z18, Z16, K1, K1
	KMOVQ        K1, AX

	// R8 marks the starts and the ends of words, which take turns.
	LEAQ          (AX)(AX*1), R8
	XORQ          AX, R8
	KMOVQ         R8, K1
	VMOVDQU64     places<>(SB), Z16
	VPCOMPRESSB.Z Z16, K1, Z16
	VPSLLW        $8, Z16, Z17
	VPSUBB        Z17, Z16, Z16
	VMOVQ         SI, X17
	VSHUFI64X2    $0, Z17, Z17, Z17
	POPCNTQ       R8, BX
	SHRL          $1, BX
	MOVQ          BX, n+40(FP)
	LZCNTQ        R8, CX
	XORL          $63, CX
	TESTQ         AX, AX
	CMOVQGE       DX, CX
	MOVQ          CX, used+48(FP)

	MOVQ         records+24(FP), DI
	MOVL         record+32(FP), DX
	VPBROADCASTD DX, Z18
	VMOVDQU32    Z18, (DI)
	VMOVDQU32    Z18, 64(DI)
	MOVQ         words+16(FP), DI

sixteen:
	FOUR(0)
	FOUR(64)
	FOUR(128)
	FOUR(192)
	ADDQ $256, DI
	SUBQ $16, BX
	JGT  sixteen
	RET
