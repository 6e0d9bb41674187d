//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define START    R8
#define AT       DI
#define FULL     R9
#define NEXT     SI // the element's first byte
#define LAST     R10
#define ELEMENTS R11
#define TAG      AX
#define LENGTH   BX
#define OFFSET   CX
#define FROM     DX
#define END      R12

// func decodeShort(dst, src []byte, at int, elements *[256]element) (written, read int)
TEXT ·decodeShort(SB), NOSPLIT, $0-80
	MOVQ    dst_base+0(FP), START
	MOVQ    dst_len+8(FP), FULL
	ADDQ    START, FULL
	MOVQ    at+48(FP), AT
	ADDQ    START, AT
	MOVQ    src_base+24(FP), NEXT
	MOVQ    src_len+32(FP), LAST
	ADDQ    NEXT, LAST
	MOVQ    elements+56(FP), ELEMENTS
	MOVBLZX (NEXT), TAG

	PCALIGN $64

element:
	MOVWLZX element_length(ELEMENTS)(TAG*8), LENGTH
	MOVWLZX 1(NEXT), OFFSET
	ANDW    element_mask(ELEMENTS)(TAG*8), OFFSET
	ADDW    element_high(ELEMENTS)(TAG*8), OFFSET
	LEAQ    (AT)(LENGTH*1), END
	MOVQ    AT, FROM
	SUBQ    OFFSET, FROM
	CMPQ    FROM, START
	JLT     done
	CMPQ    END, FULL
	JGT     done
	CMPL    OFFSET, LENGTH
	JB      overlap

	// The next tag is loaded for either kind, which keeps the choice out of the chain of loads.
	MOVL    TAG, R13
	SHRL    $2, R13
	MOVBLZX 2(NEXT)(R13*1), R14
	LEAQ    2(NEXT)(R13*1), R13
	LEAQ    1(NEXT), R15
	ANDL    $3, TAG
	LEAQ    1(NEXT)(TAG*1), CX
	MOVBLZX 1(NEXT)(TAG*1), TAG
	CMOVLEQ R14, TAG
	CMOVQEQ R15, FROM
	CMOVQEQ R13, CX
	MOVQ    CX, NEXT
	VMOVDQU (FROM), X0
	VMOVDQU X0, (AT)
	CMPL    LENGTH, $16
	JA      long

copied:
	MOVQ END, AT
	CMPQ NEXT, LAST
	JB   element

done:
	VZEROUPPER
	SUBQ START, AT
	MOVQ AT, written+64(FP)
	SUBQ src_base+24(FP), NEXT
	MOVQ NEXT, read+72(FP)
	RET

long:
	VMOVDQU 16(FROM), X0
	VMOVDQU 32(FROM), Y1
	VMOVDQU X0, 16(AT)
	VMOVDQU Y1, 32(AT)
	JMP     copied

	// A rare element has no offset. Otherwise only the bytes between FROM and AT are right, so each copy gains that many.
overlap:
	TESTL   OFFSET, OFFSET
	JZ      done
	ANDL    $3, TAG
	LEAQ    1(NEXT)(TAG*1), NEXT
	MOVBLZX (NEXT), TAG
	VMOVDQU (FROM), Y0
	VMOVDQU 32(FROM), Y1

overlapStep:
	VMOVDQU Y0, (AT)
	VMOVDQU Y1, 32(AT)
	ADDQ    OFFSET, AT
	CMPQ    AT, END
	JB      overlapStep
	JMP     copied
