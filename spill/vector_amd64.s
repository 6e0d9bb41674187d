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

// FIRST sets K to the first n lanes. It overwrites AX, and needs ones in R14.
#define FIRST(n, K) BZHIQ n, R14, AX; KMOVQ AX, K

// func placesVector(dst []byte, records []string, before string, overhead, room int) (n, size, raw int)
TEXT ·placesVector(SB), NOSPLIT, $0-104
	MOVQ       dst_base+0(FP), DI
	MOVQ       dst_len+8(FP), R8
	ADDQ       DI, R8
	MOVQ       records_base+24(FP), R9
	MOVQ       records_len+32(FP), R10
	SHLQ       $4, R10
	ADDQ       R9, R10
	MOVQ       $-1, R14
	MOVQ       before_base+48(FP), SI
	MOVQ       before_len+56(FP), R12
	FIRST(R12, K1)
	VMOVDQU8.Z (SI), K1, Z0
	XORL       R11, R11

next:
	CMPQ       R9, R10
	JCC        done
	MOVQ       (R9), SI
	MOVQ       8(R9), AX
	MOVQ       -const_PlaceSize(SI)(AX*1), BX
	MOVWLZX    -2(SI)(AX*1), CX            // the front's length
	MOVWLZX    -4(SI)(AX*1), R13           // the text's
	CMPQ       CX, $const_vectorFront
	JHI        done
	ADDQ       CX, R13
	ADDQ       overhead+64(FP), R13
	ADDQ       R11, R13
	CMPQ       R13, room+72(FP)
	JGT        done
	FIRST(CX, K1)
	VMOVDQU8.Z const_ShortHeader(SI), K1, Z1
	VPCMPUB    $4, Z0, Z1, K2
	KMOVQ      K2, DX
	TZCNTQ     DX, DX
	CMPQ       R12, CX
	CMOVQHI    CX, R12
	CMPQ       DX, R12
	CMOVQHI    R12, DX                     // the shared bytes
	MOVQ       CX, R12
	SUBQ       DX, CX
	LEAQ       (const_PlaceSize+1)(DI)(CX*1), R15
	CMPQ       R15, R8
	JHI        done
	MOVQ       BX, (DI)
	MOVB       DX, const_PlaceSize(DI)
	FIRST(CX, K1)
	VMOVDQU8.Z const_ShortHeader(SI)(DX*1), K1, Z2
	VMOVDQU64  Z2, (const_PlaceSize+1)(DI)
	VMOVDQA64  Z1, Z0
	MOVQ       R15, DI
	MOVQ       R13, R11
	ADDQ       $16, R9
	JMP        next

done:
	SUBQ records_base+24(FP), R9
	SHRQ $4, R9
	SUBQ dst_base+0(FP), DI
	MOVQ R9, n+80(FP)
	MOVQ DI, size+88(FP)
	MOVQ R11, raw+96(FP)
	VZEROUPPER
	RET

// FETCH asks for the text of the place at R10, and moves on to the next place.
#define FETCH(fetched) \
	MOVL       (R10), AX                \
	MOVWLZX    4(R10), BX               \
	ADDQ       R8, AX                   \
	PREFETCHT0 (AX)                     \
	PREFETCHT0 -1(AX)(BX*1)             \
	CMPL       BX, $64                  \
	JLS        fetched                  \
	SHRL       $2, BX                   \
	PREFETCHT0 (AX)(BX*2)               \
	CMPL       BX, $32                  \
	JLS        fetched                  \
	ADDQ       BX, AX                   \
	PREFETCHT0 (AX)                     \
	PREFETCHT0 (AX)(BX*2)               \
fetched:                                \
	MOVWLZX    6(R10), AX               \
	MOVBLZX    const_PlaceSize(R10), BX \
	SUBQ       BX, AX                   \
	LEAQ       (const_PlaceSize+1)(R10)(AX*1), R10

// func gatherVector(l *MappedInput, buffer, places []byte) int
TEXT ·gatherVector(SB), NOSPLIT, $0-64
	MOVQ    l+0(FP), AX
	MOVQ    MappedInput_Data(AX), R8
	MOVQ    MappedInput_KeyLen(AX), R11
	MOVBLZX MappedInput_Tail(AX), R12
	SHLL    $2, R12                        // the tail's size
	MOVQ    buffer_base+8(FP), DI
	MOVQ    places_base+32(FP), SI
	MOVQ    places_len+40(FP), R9
	ADDQ    SI, R9
	MOVQ    $-1, R14
	MOVQ    SI, R10
	MOVL    $(2*const_gatherAhead), CX

start:
	FETCH(started)
	CMPQ R10, R9
	JCC  next
	DECL CX
	JNE  start

next:
	CMPQ R10, R9
	JCC  fetched
	FETCH(ahead)

fetched:
	MOVL    (SI), R13
	MOVWLZX 4(SI), CX                      // the text's length
	MOVWLZX 6(SI), R15                     // the front's
	MOVBLZX const_PlaceSize(SI), DX
	CMPQ    R15, $const_vectorFront
	JHI     long
	ADDQ    R8, R13

	// The header:
	MOVQ  R11, AX
	SARQ  $63, AX
	ANDQ  CX, AX
	ADDQ  R11, AX                          // the text's part of the key
	LEAQ  (CX)(R12*1), BX
	SUBQ  AX, BX
	ADDQ  R15, AX
	SHLL  $16, BX
	ORL   BX, AX
	MOVL  AX, (DI)

	// Z0 keeps the shared bytes of the front.
	SUBQ     DX, SI
	FIRST(R15, K1)
	BZHIQ    DX, AX, DX
	XORQ     DX, AX
	KMOVQ    AX, K2
	VMOVDQU8 (const_PlaceSize+1)(SI), K2, Z0
	VMOVDQU8 Z0, K1, const_ShortHeader(DI)
	LEAQ     (const_PlaceSize+1)(SI)(R15*1), SI
	LEAQ     const_ShortHeader(DI)(R15*1), DI

	// A wider load than the text would wait for a line that has not been asked for.
	CMPQ       CX, $32
	JCS        short
	VMOVDQU    -32(R13)(CX*1), Y2
	LEAQ       -32(CX), BX
	XORL       AX, AX

stretch:
	VMOVDQU (R13)(AX*1), Y1
	VMOVDQU Y1, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, BX
	JLT     stretch
	VMOVDQU Y2, (DI)(BX*1)
	JMP     copied

short:
	FIRST(CX, K1)
	VMOVDQU8.Z (R13), K1, Y1
	VMOVDQU8   Y1, K1, (DI)

copied:
	ADDQ       CX, DI
	TESTL      R12, R12
	JEQ        ended
	MOVL       R15, (DI)
	ADDQ       R12, DI

ended:
	CMPQ SI, R9
	JCS  next
	SUBQ buffer_base+8(FP), DI
	MOVQ DI, ret+56(FP)
	VZEROUPPER
	RET

long:
	MOVQ $0, ret+56(FP)
	VZEROUPPER
	RET
