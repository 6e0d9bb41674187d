#include "go_asm.h"
#include "textflag.h"

// func decodeVector(heads *[lookahead]head, n int, block []byte, run code) int
TEXT ·decodeVector(SB), NOSPLIT, $0-56
	MOVQ  heads+0(FP), DI
	MOVQ  n+8(FP), R15
	MOVQ  block_base+16(FP), R8
	MOVQ  block_len+24(FP), R9
	SUBQ  $32, R9               // a key that ends by here can be read in whole vectors
	IMUL3Q $head__size, R15, AX
	ADDQ  AX, DI
	MOVL  (head_key-head__size)(DI), R10
	MOVL  (head_value-head__size)(DI), R11
	MOVL  (head_end-head__size)(DI), R12
	SUBQ  R10, R11              // the length of the key before
	ADDQ  R8, R10               // and its address

next:
	CMPQ    R15, $const_lookahead
	JGE     done
	CMPQ    R12, R9
	JGT     done
	MOVWLZX (R8)(R12*1), R13    // the key's length
	MOVWLZX 2(R8)(R12*1), BX
	CMPL    R13, $(const_lastDigit*const_digitBytes)
	JCC     done
	LEAQ    4(R12), SI
	LEAQ    (SI)(R13*1), AX
	CMPQ    AX, R9
	JGT     done
	LEAQ    (AX)(BX*1), R12
	MOVL    SI, head_key(DI)
	MOVL    AX, head_value(DI)
	MOVL    R12, head_end(DI)
	ADDQ    R8, SI

	CMPQ    R11, R13
	CMOVQGT R13, R11            // the most that the two can share
	XORL    CX, CX

compare:
	VMOVDQU   (SI)(CX*1), Y0
	VPCMPEQB  (R10)(CX*1), Y0, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	TZCNTL    AX, AX
	LEAQ      (CX)(AX*1), CX
	JCC       differ
	CMPQ      CX, R11
	JLT       compare

differ:
	CMPQ    CX, R11
	CMOVQGT R11, CX             // the bytes shared

	IMUL3L  $52429, CX, AX
	SHRL    $18, AX             // the digit: CX / 5
	LEAQ    (AX)(AX*4), BX
	MOVQ    R13, DX
	SUBQ    BX, DX
	MOVL    $const_digitBytes, R14
	CMPQ    DX, R14
	CMOVQGT R14, DX             // its number of bytes
	LEAQ    (DX*8), R14
	BZHIQ   R14, (SI)(BX*1), BX
	BSWAPQ  BX
	SHRQ    $(24-const_runBits-3), BX
	SHLQ    $const_runBits, DX
	NEGQ    AX
	ADDQ    $const_firstDigit, AX
	SHLQ    $const_digitShift, AX
	ORQ     DX, BX
	ORQ     BX, AX
	XORL    DX, DX
	CMPQ    CX, R13
	CMOVQEQ DX, AX              // the key repeats
	ORQ     run+40(FP), AX
	MOVQ    AX, head_code(DI)

	MOVQ SI, R10
	MOVQ R13, R11
	ADDQ $head__size, DI
	INCQ R15
	JMP  next

done:
	VZEROUPPER
	MOVQ R15, ret+48(FP)
	RET
