//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define DECODER R8
#define NEXT    SI  // the first input byte not counted in BUFFER
#define LIMIT   R9
#define AT      DI  // where output goes
#define FULL    R10
#define OLDEST  R11
#define BUFFER  R12
#define COUNT   R13 // of BUFFER's bits, in the lowest byte only
#define ENTRY   AX
#define LENGTH  BX
#define FROM    DX

#define INPUT     (decoder_in+input_buf)
#define LENGTHS   (decoder_tables+tables_lengths)
#define DISTANCES (decoder_tables+tables_distances)

#define LOOK_UP(table, root) \
	MOVL BUFFER, ENTRY; \
	ANDL $((1<<root)-1), ENTRY; \
	MOVL table(DECODER)(ENTRY*4), ENTRY

#define FOLLOW_LINK(table, root) \
	MOVL BUFFER, CX; \
	ANDL $((1<<const_longestCode)-1), CX; \
	SHRL $root, CX; \
	SHRL $16, ENTRY; \
	ADDL CX, ENTRY; \
	MOVL table(DECODER)(ENTRY*4), ENTRY

#define CONSUME \
	SHRXQ ENTRY, BUFFER, BUFFER; \
	SUBL  ENTRY, COUNT

// VALUE consumes ENTRY and leaves its base plus extra bits in result.
#define VALUE(result) \
	BZHIQ ENTRY, BUFFER, result; \
	CONSUME; \
	RORXL $8, ENTRY, CX; \
	SHRXQ CX, result, result; \
	SHRL  $16, ENTRY; \
	ADDQ  ENTRY, result

#define TOP_UP \
	SHLXQ COUNT, (NEXT), CX; \
	ORQ   CX, BUFFER; \
	MOVL  COUNT, CX; \
	NOTL  CX; \
	ANDL  $63, CX; \
	SHRL  $3, CX; \
	ADDQ  CX, NEXT; \
	ORL   $56, COUNT

#define STOP_AT_LIMIT \
	CMPQ NEXT, LIMIT; \
	JAE  limit; \
	CMPQ AT, FULL; \
	JAE  limit

// func decodeSymbolsBMI2(d *decoder, limit int) outcome
TEXT ·decodeSymbolsBMI2(SB), NOSPLIT, $0-24
	MOVQ d+0(FP), DECODER
	MOVQ limit+8(FP), LIMIT
	LEAQ INPUT(DECODER)(LIMIT*1), LIMIT
	MOVQ decoder_written(DECODER), AT
	LEAQ decoder_out(DECODER)(AT*1), AT
	MOVQ decoder_oldest(DECODER), OLDEST
	LEAQ decoder_out(DECODER)(OLDEST*1), OLDEST
	LEAQ (decoder_out+const_outputSize)(DECODER), FULL

	MOVQ  (decoder_in+input_bit)(DECODER), CX
	MOVQ  CX, NEXT
	SHRQ  $3, NEXT
	ANDL  $7, CX
	SHRXQ CX, INPUT(DECODER)(NEXT*1), BUFFER
	LEAQ  (INPUT+7)(DECODER)(NEXT*1), NEXT
	MOVL  $56, COUNT
	SUBL  CX, COUNT
	LOOK_UP(LENGTHS, const_lengthRoot)
	TOP_UP
	JMP   symbol

	PCALIGN $32

literal:
	CONSUME
	SHRL  $16, ENTRY
	MOVB  ENTRY, (AT)
	INCQ  AT
	LOOK_UP(LENGTHS, const_lengthRoot)
	STOP_AT_LIMIT
	TOP_UP

symbol:
	TESTL ENTRY, ENTRY
	JS    literal

match:
	TESTL $const_isRare, ENTRY
	JNZ   rareLength
	VALUE(LENGTH)
	LOOK_UP(DISTANCES, const_distanceRoot)
	TESTL $const_isRare, ENTRY
	JNZ   rareDistance

distance:
	VALUE(R14)
	LOOK_UP(LENGTHS, const_lengthRoot)
	MOVQ AT, FROM
	SUBQ R14, FROM
	CMPQ FROM, OLDEST
	JLT  badDistance
	CMPQ R14, $16
	JB   near

	// Most matches are done with three copies, whatever their length.
	MOVOU (FROM), X0
	MOVOU X0, (AT)
	MOVOU 16(FROM), X0
	MOVOU X0, 16(AT)
	MOVOU 32(FROM), X0
	MOVOU X0, 32(AT)
	CMPQ  LENGTH, $48
	JA    long

copied:
	ADDQ  LENGTH, AT
	STOP_AT_LIMIT
	TOP_UP
	TESTL ENTRY, ENTRY
	JS    literal
	JMP   match

long:
	MOVL $48, CX

longStep:
	MOVOU (FROM)(CX*1), X0
	MOVOU X0, (AT)(CX*1)
	MOVOU 16(FROM)(CX*1), X0
	MOVOU X0, 16(AT)(CX*1)
	MOVOU 32(FROM)(CX*1), X0
	MOVOU X0, 32(AT)(CX*1)
	MOVOU 48(FROM)(CX*1), X0
	MOVOU X0, 48(AT)(CX*1)
	ADDL  $64, CX
	CMPQ  CX, LENGTH
	JB    longStep
	JMP   copied

	// Only the bytes between FROM and AT are right, so each copy gains that many.
near:
	MOVOU (FROM), X0
	XORL  CX, CX

nearStep:
	MOVOU X0, (AT)(CX*1)
	ADDQ  R14, CX
	CMPQ  CX, LENGTH
	JB    nearStep
	JMP   copied

rareLength:
	TESTL $const_isLink, ENTRY
	JZ    endOrBad
	FOLLOW_LINK(LENGTHS, const_lengthRoot)
	JMP   symbol

endOrBad:
	CONSUME
	ANDL $~0xfff, ENTRY
	CMPL ENTRY, $const_endOfBlock
	JNE  badCode
	MOVQ $const_atEndOfBlock, ret+16(FP)
	JMP  done

rareDistance:
	TESTL $const_isLink, ENTRY
	JZ    badCode
	FOLLOW_LINK(DISTANCES, const_distanceRoot)
	TESTL $const_isRare, ENTRY
	JZ    distance

badCode:
	MOVQ $const_atBadCode, ret+16(FP)
	JMP  done

badDistance:
	MOVQ $const_atBadDistance, ret+16(FP)
	JMP  done

limit:
	MOVQ $const_atLimit, ret+16(FP)

done:
	LEAQ    INPUT(DECODER), CX
	SUBQ    CX, NEXT
	SHLQ    $3, NEXT
	MOVBLZX COUNT, COUNT
	SUBQ    COUNT, NEXT
	MOVQ    NEXT, (decoder_in+input_bit)(DECODER)
	LEAQ    decoder_out(DECODER), CX
	SUBQ    CX, AT
	MOVQ    AT, decoder_written(DECODER)
	RET
