#include "go_asm.h"
#include "textflag.h"
#include "../decimal/digits_amd64.h"

ALL(beyondScale, 0xffffffffffffffc0)

ALL(one, 1)
ALL(two, 2)
ALL(below1e13, 9999999999999)
ALL(fullClass, 0xc8)                       // classUsual + 8
LANES(slots, 0, 8, 16, 24)

// func numberKeysVector(dst []byte, keys []string, numbers []decimal.Num, flip uint64) int
TEXT ·numberKeysVector(SB), NOSPLIT, $0-88
	MOVQ         dst_base+0(FP), DI
	MOVQ         keys_base+24(FP), R8
	MOVQ         keys_len+32(FP), R9
	MOVQ         numbers_base+48(FP), SI
	MOVQ         flip+72(FP), AX
	VMOVQ        AX, X14
	VPBROADCASTQ X14, Y14
	VPXOR        Y13, Y13, Y13
	XORL         CX, CX

four:
	LOAD_NUMS
	VPCMPGTQ    Y0, Y13, Y2               // the sign
	VPXOR       Y2, Y0, Y0
	VPSUBQ      Y2, Y0, Y0                // the magnitude
	VPCMPEQQ    Y0, Y13, Y3
	VPCMPGTQ    below1e13<>(SB), Y0, Y4
	VPAND       beyondScale<>(SB), Y1, Y5
	VPOR        Y3, Y4, Y4
	VPOR        Y4, Y5, Y5
	VPTEST      Y5, Y5
	JNE         done

	// An odd scale gains a zero.
	VPAND    one<>(SB), Y1, Y3
	VPADDQ   Y3, Y1, Y1
	VPSRLQ   $1, Y1, Y1
	VPSUBQ   Y3, Y13, Y3
	VPAND    Y0, Y3, Y3
	VPADDQ   Y3, Y0, Y0
	VPSLLQ   $3, Y3, Y3
	VPADDQ   Y3, Y0, Y0

	// Give each base-100 digit a byte, the first lowest.
	EIGHTS
	FOURS(Y3, 16)
	FOURS(Y0, 16)
	VPSLLQ $32, Y0, Y0
	VPOR   Y3, Y0, Y0
	PAIRS(Y0, 8)

	// Y3 counts the leading zeros, which go.
	LEADING(Y0, lowBits<>(SB), Y3)
	VPSLLQ   $3, Y3, Y4
	VPSRLVQ  Y4, Y0, Y0
	VPSRLVQ  Y4, Y6, Y6

	// Y4 counts the digits before the last that is not zero. They are marked.
	VPSRLQ  $8, Y6, Y6
	VPSRLQ  $8, Y6, Y5
	VPOR    Y5, Y6, Y6
	VPSRLQ  $16, Y6, Y5
	VPOR    Y5, Y6, Y6
	VPSRLQ  $32, Y6, Y5
	VPOR    Y5, Y6, Y6
	VPAND   lowBits<>(SB), Y6, Y6
	VPSADBW Y13, Y6, Y4
	VPADDQ  Y0, Y0, Y0
	VPOR    Y6, Y0, Y0

	VPSLLQ  $8, Y0, Y0
	VPADDQ  fullClass<>(SB), Y0, Y0
	VPSUBQ  Y3, Y0, Y0
	VPSUBQ  Y1, Y0, Y0
	VPXOR   Y2, Y0, Y0
	VPXOR   Y14, Y0, Y0
	VMOVDQU Y0, (DI)

	VMOVQ        DI, X0
	VPBROADCASTQ X0, Y0
	VPADDQ       slots<>(SB), Y0, Y0
	VPADDQ       two<>(SB), Y4, Y1
	VPUNPCKLQDQ  Y1, Y0, Y2
	VPUNPCKHQDQ  Y1, Y0, Y3
	VMOVDQU      Y2, (R8)
	VMOVDQU      Y3, 32(R8)

	ADDQ $(4*NUM_SIZE), SI
	ADDQ $32, DI
	ADDQ $64, R8
	ADDQ $4, CX
	CMPQ CX, R9
	JLT  four

done:
	VZEROUPPER
	MOVQ CX, ret+80(FP)
	RET

// func wordKeysVector(dst []byte, keys, texts []string, doubtful *startSet, extra int, flip byte) (n, size int)
TEXT ·wordKeysVector(SB), NOSPLIT, $0-112
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), R9
	LEAQ         (-const_vectorText-3)(DI)(R9*1), R9 // no key may start beyond this
	MOVQ         keys_base+24(FP), R8
	MOVQ         texts_base+48(FP), R10
	MOVQ         texts_len+56(FP), R11
	SHLQ         $4, R11
	MOVQ         doubtful+72(FP), R13
	MOVBLZX      flip+88(FP), R14
	VMOVD        R14, X1
	VPBROADCASTB X1, Y1
	VPBROADCASTB one<>(SB), Y2
	MOVL         $0x1f1f1f, R15
	XORL         R12, R12                            // the row times 16

text:
	MOVQ (R10)(R12*1), SI
	MOVQ 8(R10)(R12*1), CX
	LEAQ -1(CX), AX
	CMPQ AX, $const_vectorText
	JCC  done
	CMPQ DI, R9
	JGT  done
	MOVL SI, AX
	ANDL $4095, AX
	CMPL AX, $(4096-const_vectorText)
	JHI  done                                        // the next page may not be there

	MOVL    (SI), AX
	MOVL    AX, BX
	ORL     $0x20, BX
	SUBL    $'a', BX
	CMPB    BX, $26
	JCC     done
	CMPB    1(SI), $':'
	JEQ     done
	CMPB    2(SI), $':'
	JEQ     done
	PEXTL   R15, AX, AX
	MOVL    AX, BX
	SHRL    $6, BX
	MOVQ    (R13)(BX*8), BX
	BTQ     AX, BX
	JCS     done

	VMOVDQU   (SI), Y0
	VPSUBUSB  Y2, Y0, Y3
	VPXOR     Y4, Y4, Y4
	VPCMPEQB  Y3, Y4, Y3
	VPMOVMSKB Y3, AX
	BZHIL     CX, AX, AX
	JNE       done                                   // a byte needs an escape
	VPXOR     Y1, Y0, Y0
	MOVB      $const_classText, (DI)
	VMOVDQU   Y0, 1(DI)
	MOVW      R14, 1(DI)(CX*1)
	ADDQ      extra+80(FP), CX
	MOVQ      DI, (R8)(R12*1)
	MOVQ      CX, 8(R8)(R12*1)
	ADDQ      CX, DI
	ADDQ      $16, R12
	CMPQ      R12, R11
	JLT       text

done:
	VZEROUPPER
	SHRQ $4, R12
	MOVQ R12, n+96(FP)
	SUBQ dst_base+0(FP), DI
	MOVQ DI, size+104(FP)
	RET
