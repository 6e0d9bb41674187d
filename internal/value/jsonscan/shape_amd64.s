#include "go_asm.h"
#include "textflag.h"

DATA constants<>+0(SB)/4, $0x02020202  // puts the quote right after the control characters
DATA constants<>+4(SB)/4, $0x20202020
DATA constants<>+8(SB)/4, $0x5c5c5c5c  // backslash
DATA constants<>+12(SB)/4, $0x46464646 // puts the digits at the top of the signed bytes
DATA constants<>+16(SB)/4, $0x76767676 // the digit 0, so moved
GLOBL constants<>(SB), RODATA|NOPTR, $20

// DIGITS passes over 1 to 31 digits, and leaves their count in AX.
#define DIGITS \
	VPADDB    (SI)(DI*1), Y4, Y0 \
	VPCMPGTB  Y0, Y5, Y0 \
	VPMOVMSKB Y0, AX \
	TZCNTL    AX, AX \
	TESTL     $31, AX \
	JEQ       done \
	ADDQ      AX, DI \
	CMPQ      DI, DX \
	JGT       done

#define CONSTANTS \
	VPBROADCASTD constants<>+0(SB), Y1  \
	VPBROADCASTD constants<>+4(SB), Y2  \
	VPBROADCASTD constants<>+8(SB), Y3  \
	VPBROADCASTD constants<>+12(SB), Y4 \
	VPBROADCASTD constants<>+16(SB), Y5

// In these, SI is the line, DX its length and DI the position, which is at most DX
// at every load. They go to done at whatever they cannot vouch for.

// FIXED passes over the text of the step at R8.
#define FIXED \
	MOVQ      step_text+8(R8), BX   \
	CMPQ      BX, $32               \
	JGT       done                  \
	VMOVDQU   (SI)(DI*1), Y0        \
	VPCMPEQB  step_head(R8), Y0, Y0 \
	VPMOVMSKB Y0, AX                \
	ANDNL     step_mask(R8), AX, AX \
	JNE       done                  \
	ADDQ      BX, DI

// SCALAR passes over a scalar, and goes to next. After the first DIGITS, one
// branch refuses a first digit of 0 with more after it. The words that it
// compares are null, true and the start of false.
#define SCALAR \
	CMPQ      DI, DX               \
	JGE       done                 \
	MOVBLZX   (SI)(DI*1), BX       \
	CMPB      BX, $'"'             \
	JNE       unquoted             \
	INCQ      DI                   \
quoted:                            \
	VMOVDQU   (SI)(DI*1), Y0       \
	VPCMPEQB  Y0, Y3, Y6           \
	VPXOR     Y0, Y1, Y0           \
	VPMINUB   Y0, Y2, Y7           \
	VPCMPEQB  Y0, Y7, Y0           \
	VPOR      Y0, Y6, Y0           \
	VPMOVMSKB Y0, AX               \
	TZCNTL    AX, AX               \
	ADDQ      AX, DI               \
	CMPQ      DI, DX               \
	JGE       done                 \
	CMPL      AX, $32              \
	JEQ       quoted               \
	CMPB      (SI)(DI*1), $'"'     \
	JNE       done                 \
	INCQ      DI                   \
	JMP       next                 \
unquoted:                          \
	CMPB      BX, $'9'             \
	JHI       literal              \
	CMPB      BX, $'-'             \
	JNE       whole                \
	INCQ      DI                   \
	MOVB      (SI)(DI*1), BX       \
whole:                             \
	DIGITS                         \
	XORL      $'0', BX             \
	SHLL      $5, BX               \
	LEAL      -2(BX)(AX*1), BX     \
	CMPL      BX, $30              \
	JCS       done                 \
	MOVBLZX   (SI)(DI*1), BX       \
	CMPB      BX, $'.'             \
	JNE       exponent             \
	INCQ      DI                   \
	CMPQ      DI, DX               \
	JGE       done                 \
	DIGITS                         \
	MOVBLZX   (SI)(DI*1), BX       \
exponent:                          \
	ORL       $0x20, BX            \
	CMPB      BX, $'e'             \
	JNE       next                 \
	JMP       done                 \
literal:                           \
	MOVL      (SI)(DI*1), AX       \
	ADDQ      $4, DI               \
	CMPL      AX, $0x6c6c756e      \
	JEQ       bounded              \
	CMPL      AX, $0x65757274      \
	JEQ       bounded              \
	CMPL      AX, $0x736c6166      \
	JNE       done                 \
	CMPB      (SI)(DI*1), $'e'     \
	JNE       done                 \
	INCQ      DI                   \
bounded:                           \
	CMPQ      DI, DX               \
	JGT       done

// R8 points at step CX, and R9 is the index of the last step.
//
// func matchWide(line string, steps []step, starts []int, n int) int
TEXT ·matchWide(SB), NOSPLIT, $0-80
	MOVQ   line_base+0(FP), SI
	MOVQ   line_len+8(FP), DX
	MOVQ   steps_len+24(FP), R9
	MOVQ   starts_base+40(FP), R10
	MOVQ   n+64(FP), CX
	IMUL3Q $step__size, CX, R8
	ADDQ   steps_base+16(FP), R8
	DECQ   R9
	MOVQ   (R10)(CX*8), DI
	CONSTANTS

text:
	FIXED
	CMPQ CX, R9
	JEQ  last
	SCALAR

next:
	INCQ CX
	ADDQ $step__size, R8
	MOVQ DI, (R10)(CX*8)
	JMP  text

last:
	CMPQ DI, DX
	JNE  done
	INCQ CX

done:
	VZEROUPPER
	MOVQ CX, ret+72(FP)
	RET

// R13 is row CX of rows.
//
// func passWide(s *step, last bool, lines []string, rows, from, to []int32) int
TEXT ·passWide(SB), NOSPLIT, $0-120
	MOVQ    s+0(FP), R8
	MOVBLZX last+8(FP), R14
	MOVQ    lines_base+16(FP), R9
	MOVQ    rows_base+40(FP), R10
	MOVQ    rows_len+48(FP), R15
	MOVQ    from_base+64(FP), R11
	MOVQ    to_base+88(FP), R12
	XORL    CX, CX
	CONSTANTS
	TESTQ   R15, R15
	JEQ     done

line:
	MOVL  (R10)(CX*4), R13
	LEAQ  (R13)(R13*1), AX
	MOVQ  (R9)(AX*8), SI
	MOVQ  8(R9)(AX*8), DX
	MOVL  (R11)(R13*4), DI
	FIXED
	TESTL R14, R14
	JNE   last
	SCALAR

next:
	MOVL DI, (R12)(R13*4)
	INCQ CX
	CMPQ CX, R15
	JLT  line

done:
	VZEROUPPER
	MOVQ CX, ret+112(FP)
	RET

last:
	CMPQ DI, DX
	JEQ  next
	JMP  done
