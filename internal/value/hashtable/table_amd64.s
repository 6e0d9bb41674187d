#include "go_asm.h"
#include "textflag.h"

// Each of these fills a lane, which holds one string's header or its key.
DATA lanes<>+0(SB)/8, $0 // taken from a pointer and a length,
DATA lanes<>+8(SB)/8, $1
DATA lanes<>+16(SB)/8, $4095 // the bits that are kept of them,
DATA lanes<>+24(SB)/8, $0xffffffff
DATA lanes<>+32(SB)/8, $4080 // and the most that those may be
DATA lanes<>+40(SB)/8, $(const_inlineKey-1)
DATA lanes<>+48(SB)/8, $0x0808080808080808 // the byte of a header that has the length
DATA lanes<>+56(SB)/8, $0x0808080808080808
DATA lanes<>+64(SB)/8, $0x0706050403020100 // each byte's place
DATA lanes<>+72(SB)/8, $0x0f0e0d0c0b0a0908
DATA lanes<>+80(SB)/8, $0 // the last byte
DATA lanes<>+88(SB)/8, $0xff00000000000000
GLOBL lanes<>(SB), RODATA|NOPTR, $96

// ODD sets a word of odd where a string is empty, long or near the end of its page.
#define ODD(headers, odd) \
	VPSUBQ   Y8, headers, odd \
	VPAND    Y9, odd, odd     \
	VPCMPGTQ Y10, odd, odd

// KEYS stores the keys of two strings, and leaves in headers the products of their words' halves.
#define KEYS(headers, first, second, to) \
	VMOVDQU     (first), X2            \
	VINSERTI128 $1, (second), Y2, Y2   \
	VPSHUFB     Y11, headers, headers  \
	VPCMPGTB    Y12, headers, Y3       \
	VPAND       Y3, Y2, Y2             \
	VPAND       Y13, headers, headers  \
	VPOR        headers, Y2, Y2        \
	VMOVDQU     Y2, to                 \
	VPXOR       Y14, Y2, Y2            \
	VPSRLQ      $32, Y2, Y3            \
	VPMULUDQ    Y2, Y3, headers

// PASS lists the string in a lane if R14 marks it as odd, and points its load at something harmless.
#define PASS(lane, pointer) \
	LEAL    lane(DI), R13      \
	MOVL    R13, (R12)         \
	LEAQ    4(R12), R13        \
	TESTL   $(3<<(2*lane)), R14 \
	CMOVQNE R13, R12           \
	CMOVQNE R15, pointer

#define ASK(lane) \
	SHRXL      BX, (4*lane)(R11)(DI*4), AX \
	PREFETCHT0 (R8)(AX*4)

// func hashVector(h *hasher, slots []uint32, keys []string, probes []tableKey, homes []uint32, others []int32) int
TEXT ·hashVector(SB), NOSPLIT, $0-136
	MOVQ           h+0(FP), AX
	VBROADCASTI128 hasher_mixers(AX), Y14
	VPBROADCASTD   hasher_factor(AX), X7
	VMOVQ          hasher_shift(AX), X6
	LEAQ           lanes<>(SB), R15
	VBROADCASTI128 0(R15), Y8
	VBROADCASTI128 16(R15), Y9
	VBROADCASTI128 32(R15), Y10
	VBROADCASTI128 48(R15), Y11
	VBROADCASTI128 64(R15), Y12
	VBROADCASTI128 80(R15), Y13
	MOVQ           slots_base+8(FP), R8
	MOVQ           keys_base+32(FP), R9
	MOVQ           probes_base+56(FP), R10
	MOVQ           homes_base+80(FP), R11
	MOVQ           others_base+104(FP), R12
	XORL           DI, DI

next:
	CMPQ    DI, keys_len+40(FP)
	JGE     done
	VMOVDQU (R9), Y0
	VMOVDQU 32(R9), Y1
	MOVQ    (R9), AX
	MOVQ    16(R9), BX
	MOVQ    32(R9), CX
	MOVQ    48(R9), DX
	ODD(Y0, Y4)
	ODD(Y1, Y5)
	VPOR    Y4, Y5, Y2
	VPMOVMSKB Y2, R14
	TESTL   R14, R14
	JNZ     odd

load:
	KEYS(Y0, AX, BX, (R10))
	KEYS(Y1, CX, DX, 32(R10))

	// The sums of the four keys come in the order 0, 2, 1, 3.
	VPUNPCKLQDQ  Y1, Y0, Y2
	VPUNPCKHQDQ  Y1, Y0, Y3
	VPADDQ       Y2, Y3, Y0
	VEXTRACTI128 $1, Y0, X1
	VPUNPCKLDQ   X1, X0, X2
	VPUNPCKHDQ   X1, X0, X3
	VPUNPCKLQDQ  X3, X2, X0
	VPUNPCKHQDQ  X3, X2, X1
	VPXOR        X0, X1, X0
	VPMULLD      X7, X0, X0
	VMOVDQU      X0, (R11)(DI*4)
	CMPQ         slots_len+16(FP), $const_cachedSlots
	JLE          step
	VMOVQ        X6, BX
	ASK(0)
	ASK(1)
	ASK(2)
	ASK(3)

step:
	ADDQ $64, R9
	ADDQ $64, R10
	ADDQ $4, DI
	JMP  next

odd:
	VMOVMSKPD Y4, R14
	VMOVMSKPD Y5, R13
	SHLL      $4, R13
	ORL       R13, R14
	PASS(0, AX)
	PASS(1, BX)
	PASS(2, CX)
	PASS(3, DX)
	JMP       load

done:
	VZEROUPPER
	SUBQ others_base+104(FP), R12
	SHRQ $2, R12
	MOVQ R12, ret+128(FP)
	RET

// func matchVector(shift uint64, slots []uint32, known, probes []tableKey, homes, groups []uint32, unsolved []int32) int
TEXT ·matchVector(SB), NOSPLIT, $0-160
	MOVQ  shift+0(FP), R14
	MOVQ  slots_base+8(FP), R8
	MOVQ  slots_len+16(FP), R15
	MOVQ  known_base+32(FP), R9
	MOVQ  probes_base+56(FP), R10
	MOVQ  homes_base+80(FP), R11
	MOVQ  homes_len+88(FP), CX
	MOVQ  groups_base+104(FP), R12
	MOVQ  unsolved_base+128(FP), R13
	XORL  DI, DI
	XORL  SI, SI
	XORL  BX, BX
	TESTQ CX, CX
	JEQ   done
	DECL  R15
	CMPQ  R15, $const_cachedSlots
	JLT   home

	TZCNTQ slots_len+16(FP), AX
	VMOVQ  AX, X2
	VMOVD  R15, X3
	VPBROADCASTD X3, Y3
	VPXOR  Y4, Y4, Y4

bucket:
	SHRXL        R14, (R11)(DI*4), DX
	ANDL         $-const_bucketSlots, DX
	VPBROADCASTD (R11)(DI*4), Y0
	VPSLLD       X2, Y0, Y0
	VMOVDQU      (R8)(DX*4), Y1
	VPANDN       Y1, Y3, Y5
	VPCMPEQD     Y0, Y5, Y0
	VPCMPEQD     Y4, Y1, Y1
	VPOR         Y0, Y1, Y0
	VMOVMSKPS    Y0, AX
	ORL          $(1<<(const_bucketSlots-1)), AX
	TZCNTL       AX, AX
	ADDL         AX, DX
	MOVL         DX, (R11)(DI*4)
	MOVL         (R8)(DX*4), AX
	ANDL         R15, AX
	MOVL         AX, (R12)(DI*4)
	SHLQ         $4, AX
	PREFETCHT0   (R9)(AX*1)
	INCQ         DI
	CMPQ         DI, CX
	JLT          bucket
	VZEROUPPER
	JMP          compare

home:
	SHRXL R14, (R11)(DI*4), AX
	MOVL  AX, (R11)(DI*4)
	MOVL  (R8)(AX*4), AX
	ANDL  R15, AX
	MOVL  AX, (R12)(DI*4)
	INCQ  DI
	CMPQ  DI, CX
	JLT   home

compare:
	MOVL (R12)(SI*4), AX
	SHLQ $4, AX
	MOVQ (R9)(AX*1), DX
	MOVQ 8(R9)(AX*1), AX
	XORQ (R10), DX
	XORQ 8(R10), AX
	ORQ  DX, AX
	MOVL SI, (R13)(BX*4)
	NEGQ AX
	ADCQ $0, BX                 // keeps the row if the keys differ
	ADDQ $16, R10
	INCQ SI
	CMPQ SI, CX
	JLT  compare

done:
	MOVQ BX, ret+152(FP)
	RET
