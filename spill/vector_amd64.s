#include "go_asm.h"
#include "textflag.h"

// func decodeVector(entries []bytesort.Entry, block []byte) (n, read int)
TEXT ·decodeVector(SB), NOSPLIT, $0-64
	MOVQ entries_base+0(FP), DI
	MOVQ entries_len+8(FP), R8
	MOVQ block_base+24(FP), SI
	MOVQ block_len+32(FP), R9
	ADDQ SI, R9
	LEAQ -const_ShortHeader(R9), R10
	XORL CX, CX

next:
	CMPQ       CX, R8
	JGE        done
	CMPQ       SI, R10
	JHI        done
	PREFETCHT0 1024(SI)
	MOVWLZX    (SI), AX
	MOVWLZX    2(SI), BX
	CMPL       AX, $0xffff
	JEQ        done
	LEAQ       const_ShortHeader(SI), DX
	ADDQ       AX, BX
	LEAQ       (DX)(BX*1), R11
	CMPQ       R11, R9
	JHI        done
	MOVQ       R11, SI
	MOVQ       DX, (DI)
	MOVL       AX, 8(DI)
	MOVL       BX, 12(DI)
	ADDQ       $16, DI
	INCQ       CX
	JMP        next

done:
	SUBQ block_base+24(FP), SI
	MOVQ CX, n+48(FP)
	MOVQ SI, read+56(FP)
	RET

// Z0 to Z3 hold the delta.
#define LOAD_DELTA  VMOVDQU64 (R15), Z0; VMOVDQU64 64(R15), Z1; VMOVDQU64 128(R15), Z2; VMOVDQU64 192(R15), Z3
#define STORE_DELTA VMOVDQU64 Z0, (R15); VMOVDQU64 Z1, 64(R15); VMOVDQU64 Z2, 128(R15); VMOVDQU64 Z3, 192(R15)

// STRIDE gives BX a bit for each of the next of the CX bytes that are left, and DX the size of those bits.
#define STRIDE \
	BZHIQ   CX, R14, BX \
	POPCNTQ BX, DX      \
	ADDL    $7, DX      \
	SHRL    $3, DX

#define PACK(at, latest) \
	STRIDE                              \
	KMOVQ       BX, K1                  \
	VMOVDQU8.Z  at(SI), K1, Z4          \
	VPCMPUB     $4, latest, Z4, K1, K2  \
	VMOVDQU8    Z4, K1, latest          \
	VPCOMPRESSB Z4, K2, Z4              \
	KMOVQ       K2, BX                  \
	MOVQ        BX, (DI)                \
	VMOVDQU64   Z4, (DI)(DX*1)          \
	POPCNTQ     BX, BX                  \
	ADDQ        DX, BX                  \
	ADDQ        BX, DI                  \
	SUBQ        $const_deltaStride, CX  \
	JLE         next

// func packVector(d *delta, dst []byte, records []string) (n, raw, stored int)
TEXT ·packVector(SB), NOSPLIT, $0-80
	MOVQ d+0(FP), R15
	MOVQ dst_base+8(FP), DI
	MOVQ dst_len+16(FP), R8
	LEAQ -const_deltaSlack(DI)(R8*1), R8
	MOVQ records_base+32(FP), R9
	MOVQ records_len+40(FP), R10
	SHLQ $4, R10
	ADDQ R9, R10
	XORL R11, R11
	MOVQ $-1, R14
	LOAD_DELTA

next:
	CMPQ R9, R10
	JCC  done
	MOVQ (R9), SI
	MOVQ 8(R9), CX
	LEAQ (DI)(CX*1), AX
	CMPQ CX, $const_longestDelta
	JHI  done
	CMPQ AX, R8
	JGT  done
	ADDQ $16, R9
	ADDQ CX, R11
	MOVB CX, (DI)
	INCQ DI
	PACK(0, Z0)
	PACK(64, Z1)
	PACK(128, Z2)
	PACK(192, Z3)

done:
	STORE_DELTA
	SUBQ records_base+32(FP), R9
	SHRQ $4, R9
	SUBQ dst_base+8(FP), DI
	MOVQ R9, n+56(FP)
	MOVQ R11, raw+64(FP)
	MOVQ DI, stored+72(FP)
	VZEROUPPER
	RET

// UNPACK reads the bits at skip(SI).
#define UNPACK(skip, at, latest) \
	BZHIQ     CX, skip(SI), AX       \
	STRIDE                           \
	KMOVQ     AX, K2                 \
	KMOVQ     BX, K1                 \
	POPCNTQ   AX, AX                 \
	LEAQ      skip(SI)(DX*1), SI     \
	VMOVDQU64 (SI), Z4               \
	VPEXPANDB Z4, K2, Z4             \
	VMOVDQU8  Z4, K2, latest         \
	VMOVDQU8  latest, K1, at(R10)    \
	ADDQ      AX, SI                 \
	SUBQ      $const_deltaStride, CX \
	JLE       next

// func unpackVector(d *delta, dst, stored []byte) (read, written int)
TEXT ·unpackVector(SB), NOSPLIT, $0-72
	MOVQ d+0(FP), R15
	MOVQ dst_base+8(FP), DI
	MOVQ dst_len+16(FP), R8
	ADDQ DI, R8
	MOVQ stored_base+32(FP), SI
	MOVQ stored_len+40(FP), R9
	ADDQ SI, R9
	MOVQ stored_cap+48(FP), R11
	LEAQ -const_deltaSlack(SI)(R11*1), R11
	MOVQ $-1, R14
	LOAD_DELTA

next:
	CMPQ       SI, R9
	JCC        done
	PREFETCHT0 1024(SI)
	MOVBLZX    (SI), CX
	TESTL      CX, CX
	JEQ        done
	LEAQ       (SI)(CX*1), AX
	CMPQ       AX, R11
	JGT        done
	LEAQ       (DI)(CX*1), AX
	CMPQ       AX, R8
	JHI        done
	MOVQ       DI, R10
	MOVQ       AX, DI
	UNPACK(1, 0, Z0)
	UNPACK(0, 64, Z1)
	UNPACK(0, 128, Z2)
	UNPACK(0, 192, Z3)

done:
	STORE_DELTA
	SUBQ stored_base+32(FP), SI
	SUBQ dst_base+8(FP), DI
	MOVQ SI, read+56(FP)
	MOVQ DI, written+64(FP)
	VZEROUPPER
	RET
