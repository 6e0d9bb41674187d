#include "go_asm.h"
#include "textflag.h"

// From byte n on, this is the shuffle that moves n digits to the end of a vector.
DATA alignRight<>+0(SB)/8, $0x8080808080808080
DATA alignRight<>+8(SB)/8, $0x8080808080808080
DATA alignRight<>+16(SB)/8, $0x0706050403020100
DATA alignRight<>+24(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL alignRight<>(SB), RODATA|NOPTR, $32

// From byte n on, this is what makes the last n lanes of a shuffle step over the mark.
DATA skipMark<>+16(SB)/8, $0x0101010101010101
DATA skipMark<>+24(SB)/8, $0x0101010101010101
GLOBL skipMark<>(SB), RODATA|NOPTR, $32

#define SPREAD(value, vector) MOVL value, AX; VMOVD AX, vector; VPBROADCASTD vector, vector

// func parseRunAVX(dst []Num, src []string, mark byte) int
TEXT ·parseRunAVX(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	LEAQ alignRight<>(SB), R12
	LEAQ skipMark<>(SB), R13
	MOVBLZX mark+48(FP), AX
	VMOVD AX, X8
	VPBROADCASTB X8, X8
	SPREAD($0x30303030, X9)  // '0'
	SPREAD($0x76767676, X10) // sets the top bit of what is no digit
	SPREAD($0x010a010a, X11) // 10, 1
	SPREAD($0x00010064, X12) // 100, 1
	SPREAD($0x00012710, X13) // 10000, 1
	TESTQ R8, R8
	JZ    done

next:
	MOVQ (SI), BX  // text
	MOVQ 8(SI), CX // length
	LEAQ -1(CX), AX
	CMPQ AX, $16
	JAE  done

	// The load must stay in the page, even after a sign.
	LEAL  17(BX), AX
	ANDL  $4095, AX
	CMPL  AX, $17
	JB    done

	// Overwriting a pointer needs a write barrier, so that is left to Go.
	CMPQ Num_wide(DI), $0
	JNE  done

	XORL  R9, R9 // 1 if negative
	CMPB  (BX), $'-'
	SETEQ R9
	SUBL  R9, CX

	// Only the mark may be among the digits, once.
	VMOVDQU   (BX)(R9*1), X0
	VPCMPEQB  X8, X0, X1
	VPSUBB    X9, X0, X0
	VPADDUSB  X10, X0, X2
	VPMOVMSKB X1, DX
	VPMOVMSKB X2, AX
	BZHIL     CX, DX, DX
	BZHIL     CX, AX, AX
	BLSRL     DX, R10
	XORL      DX, AX
	ORL       R10, AX
	JNZ       done

	// CX becomes the count of digits, and DX of those after the mark.
	POPCNTL DX, AX
	SUBL    AX, CX
	JZ      done
	BLSMSKL DX, DX
	SHRL    $1, DX
	NOTL    DX
	BZHIL   CX, DX, DX
	POPCNTL DX, DX

	VMOVDQU    (R12)(CX*1), X1
	VPADDB     (R13)(DX*1), X1, X1
	VPSHUFB    X1, X0, X0
	VPMADDUBSW X11, X0, X0
	VPMADDWD   X12, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X13, X0, X0
	VMOVQ      X0, AX
	MOVL       AX, BX
	SHRQ       $32, AX
	IMUL3Q     $100000000, BX, BX
	ADDQ       BX, AX
	SUBQ       R9, AX
	NEGQ       R9
	XORQ       R9, AX

	MOVQ AX, Num_coef(DI)
	MOVL DX, Num_scale(DI)
	MOVL $const_formSmall, Num_form(DI)
	ADDQ $Num__size, DI
	ADDQ $16, SI
	DECQ R8
	JNZ  next

done:
	MOVQ src_len+32(FP), AX
	SUBQ R8, AX
	MOVQ AX, ret+56(FP)
	RET

// The constants of parseFours. Each of the first five fills a lane, which holds one number.
DATA fours<>+0(SB)/8, $0 // taken from a string's pointer and length,
DATA fours<>+8(SB)/8, $1
DATA fours<>+16(SB)/8, $4095 // the bits that are kept of them,
DATA fours<>+24(SB)/8, $-1
DATA fours<>+32(SB)/8, $4080 // and the most that those may be
DATA fours<>+40(SB)/8, $15
DATA fours<>+48(SB)/8, $0xf7f6f5f4f3f2f1f0 // a byte's place less 16
DATA fours<>+56(SB)/8, $0xfffefdfcfbfaf9f8
DATA fours<>+64(SB)/8, $0x48494a4b4c4d4e4f // 64 plus the bytes that follow it
DATA fours<>+72(SB)/8, $0x4041424344454647
GLOBL fours<>(SB), RODATA|NOPTR, $80

#define FILL(value, vector) MOVL value, AX; VPBROADCASTD AX, vector
#define MASK(value, mask) MOVQ value, AX; KMOVQ AX, mask

// func parseFours(dst []Num, src []string, mark byte) int
TEXT ·parseFours(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	VBROADCASTI32X4 fours<>+0(SB), Z16
	VBROADCASTI32X4 fours<>+16(SB), Z17
	VBROADCASTI32X4 fours<>+32(SB), Z18
	VBROADCASTI32X4 fours<>+48(SB), Z19
	VBROADCASTI32X4 fours<>+64(SB), Z20
	MOVBLZX mark+48(FP), AX
	SUBL $'0', AX
	VPBROADCASTB AX, Z21
	FILL($0x30303030, Z22) // '0'
	FILL($0x2d2d2d2d, Z23) // '-'
	FILL($0x09090909, Z24)
	FILL($0x08080808, Z25) // the byte of a lane that has the length
	FILL($0x01010101, Z26)
	FILL($0x010a010a, Z27) // 10, 1
	FILL($0x00010064, Z28) // 100, 1
	FILL($0x00012710, Z29) // 10000, 1
	FILL($100000000, Z30)
	VPXORQ Z31, Z31, Z31
	MOVQ $(const_formSmall<<32), AX
	VPBROADCASTQ AX, Z14
	MOVQ $63, AX
	VPBROADCASTQ AX, Z13
	MOVQ $127, AX
	VPBROADCASTQ AX, Z12
	MASK($0x0001000100010001, K5) // the first byte of each lane
	MASK($0x7fff7fff7fff7fff, K6) // all but the last
	MASK($0xdb, K7)               // the words of Nums that are no pointers

next:
	CMPQ R8, $4
	JLT  done

	// Each text has 1 to 16 bytes, and its load stays in the page.
	VMOVDQU64 (SI), Z0
	VPSUBQ    Z16, Z0, Z1
	VPANDQ    Z17, Z1, Z1
	VPCMPUQ   $6, Z18, Z1, K1
	KORTESTB  K1, K1
	JNZ       done

	// Overwriting a pointer needs a write barrier, so that is left to Go.
	MOVQ Num_wide(DI), AX
	ORQ  (Num_wide+Num__size)(DI), AX
	ORQ  (Num_wide+2*Num__size)(DI), AX
	ORQ  (Num_wide+3*Num__size)(DI), AX
	JNZ  done

	MOVQ (SI), AX
	MOVQ 16(SI), BX
	MOVQ 32(SI), CX
	MOVQ 48(SI), DX
	VMOVDQU      (AX), X1
	VINSERTI32X4 $1, (BX), Z1, Z1
	VINSERTI32X4 $2, (CX), Z1, Z1
	VINSERTI32X4 $3, (DX), Z1, Z1

	// A minus that something follows becomes a zero, and the digits move to the end of their lane.
	VPSHUFB  Z25, Z0, Z0
	VPCMPUB  $6, Z26, Z0, K5, K2
	VPCMPEQB Z23, Z1, K2, K2
	VPSUBB   Z22, Z1, Z1
	VMOVDQU8 Z31, K2, Z1
	VPADDB   Z19, Z0, Z0
	VPSHUFB  Z0, Z1, Z1

	// Z3 becomes 0 without a mark, 64 plus the scale with one, and more with several.
	VPCMPEQB   Z21, Z1, K6, K3
	VPCMPUB    $6, Z24, Z1, K1
	KXORQ      K3, K1, K1
	VMOVDQU8.Z Z20, K3, Z3
	VPSADBW    Z31, Z3, Z3
	VPSHUFD    $0x4e, Z3, Z4
	VPADDQ     Z4, Z3, Z3
	VPCMPUQ    $6, Z12, Z3, K4
	KORTESTQ   K1, K4
	JNZ        done

	// The digits before the mark move up into its place.
	VPSHUFB  Z31, Z3, Z4
	VPSUBB   Z26, Z4, Z4
	VPCMPUB  $1, Z20, Z4, K3
	VPSLLDQ  $1, Z1, Z4
	VMOVDQU8 Z4, K3, Z1

	VPMADDUBSW Z27, Z1, Z1
	VPMADDWD   Z28, Z1, Z1
	VPACKUSDW  Z1, Z1, Z1
	VPMADDWD   Z29, Z1, Z1
	VPSRLQ     $32, Z1, Z4
	VPMULUDQ   Z30, Z1, Z1
	VPADDQ     Z4, Z1, Z1
	VPMOVM2B   K2, Z4
	VPTESTMQ   Z4, Z4, K2
	VPSUBQ     Z1, Z31, K2, Z1

	VPANDQ        Z13, Z3, Z3
	VPORQ         Z14, Z3, Z3
	VPUNPCKLQDQ   Z3, Z1, Z1
	VEXTRACTI32X4 $3, Z1, X2
	VPEXPANDQ.Z   Z1, K7, Z1
	VMOVDQU64     Z1, (DI)
	VMOVDQU       X2, (3*Num__size)(DI)
	ADDQ $(4*Num__size), DI
	ADDQ $64, SI
	SUBQ $4, R8
	JMP  next

done:
	VZEROUPPER
	MOVQ src_len+32(FP), AX
	SUBQ R8, AX
	MOVQ AX, ret+56(FP)
	RET

// func addRun(sums []Sum, groups []uint32, values []Num) int
TEXT ·addRun(SB), NOSPLIT, $0-80
	MOVQ sums_base+0(FP), R8
	MOVQ groups_base+24(FP), R9
	MOVQ groups_len+32(FP), R10
	MOVQ values_base+48(FP), SI
	LEAQ ·pow10(SB), R11
	MOVQ $(const_formSmall<<32), R12
	LEAQ -32(R10), R13
	XORL DI, DI

next:
	CMPQ DI, R13
	JGE  last
	MOVL 128(R9)(DI*4), AX
	LEAQ (AX)(AX*2), AX
	PREFETCHT0 (R8)(AX*8)
	PREFETCHT0 16(R8)(AX*8)

add:
	MOVL (R9)(DI*4), BX
	LEAQ (BX)(BX*2), BX
	LEAQ (R8)(BX*8), BX
	MOVQ Num_scale(SI), DX
	XORQ R12, DX // the scale, or far more if the form is another

	// An empty sum takes the value's scale.
	MOVQ    Sum_tally(BX), R14
	TESTQ   R14, R14
	CMOVQEQ DX, R14
	MOVBLZX R14, CX
	SUBQ    DX, CX
	CMPQ    CX, $18
	JHI     mixed
	MOVQ    Num_coef(SI), AX
	IMULQ   (R11)(CX*8), AX
	JOS     mixed
	CQO
	ADDQ AX, (Sum_value+int128_lo)(BX)
	ADCQ DX, (Sum_value+int128_hi)(BX)
	ADDQ $const_countOne, R14
	MOVQ R14, Sum_tally(BX)
	ADDQ $Num__size, SI
	INCQ DI
	JMP  next

last:
	CMPQ DI, R10
	JLT  add
	JMP  done

	// Which values are missing, and which doubles need a wide product, is as good as
	// random. So after the first of either, a loop goes on that has no branch on that.
mixedNext:
	CMPQ DI, R13
	JGE  mixed
	MOVL 128(R9)(DI*4), AX
	LEAQ (AX)(AX*2), AX
	PREFETCHT0 (R8)(AX*8)
	PREFETCHT0 16(R8)(AX*8)

mixed:
	MOVL    Num_form(SI), R12
	CMPL    R12, $const_formSmall
	JHI     done
	NEGQ    R12 // all ones, unless the value is missing
	MOVL    (R9)(DI*4), BX
	LEAQ    (BX)(BX*2), BX
	LEAQ    (R8)(BX*8), BX
	MOVL    Num_scale(SI), DX
	MOVQ    Sum_tally(BX), R14
	TESTQ   R14, R14
	CMOVQEQ DX, R14
	MOVBLZX R14, CX
	SUBQ    DX, CX
	ANDQ    R12, CX
	CMPQ    CX, $18
	JHI     done

	// The product has fewer than 124 bits, and the sum must stay roomy.
	MOVQ  Num_coef(SI), AX
	IMULQ (R11)(CX*8)
	ADDQ  (Sum_value+int128_lo)(BX), AX
	ADCQ  (Sum_value+int128_hi)(BX), DX
	MOVQ  $(const_roomyHigh/2), CX
	ADDQ  DX, CX
	SHRQ  $61, CX
	JNE   done
	MOVQ  AX, (Sum_value+int128_lo)(BX)
	MOVQ  DX, (Sum_value+int128_hi)(BX)
	ANDL  $const_countOne, R12
	ADDQ  R12, R14
	MOVQ  R14, Sum_tally(BX)
	ADDQ  $Num__size, SI
	INCQ  DI
	CMPQ  DI, R10
	JLT   mixedNext

done:
	MOVQ DI, ret+72(FP)
	RET
