//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define BLOCK    DI
#define OUT      SI
#define BIT      R8 // 56 below the reader's
#define LITERALS R9
#define LENGTH   R10
#define OFFSET   R11
#define RECENT0  R12
#define RECENT1  R13
#define RECENT2  R14
#define BITS     R15

#define TABLE(f)  (block_tables+8*const_tableSize*f)
#define STATE(f)  (block_reader+sequenceReader_states+8*f)
#define RECENT(i) (block_reader+sequenceReader_recent+4*i)

// VALUE takes the extra bits of an entry from DX, and adds its base.
#define VALUE(entry, result) \
	RORXQ $32, entry, CX; \
	BZHIL CX, DX, result; \
	SHRXQ CX, DX, DX; \
	SHRL  $8, CX; \
	ADDL  CX, result

// func decodeUsualBMI2(b *block, out []sequence) int
TEXT ·decodeUsualBMI2(SB), NOSPLIT, $40-40
	MOVQ b+0(FP), BLOCK
	MOVQ out_base+8(FP), OUT
	MOVQ out_len+16(FP), AX
	LEAQ (AX)(AX*2), AX
	LEAQ (OUT)(AX*4), AX
	MOVQ AX, end-8(SP)
	MOVQ (block_reader+sequenceReader_first)(BLOCK), AX
	SUBQ $56, AX
	MOVQ AX, first-16(SP)
	MOVQ (block_reader+sequenceReader_bit)(BLOCK), BIT
	SUBQ $56, BIT
	MOVQ STATE(const_literalLength)(BLOCK), LITERALS
	MOVQ STATE(const_matchLength)(BLOCK), LENGTH
	MOVQ STATE(const_offset)(BLOCK), OFFSET
	MOVL RECENT(0)(BLOCK), RECENT0
	MOVL RECENT(1)(BLOCK), RECENT1
	MOVL RECENT(2)(BLOCK), RECENT2
	CMPQ OUT, end-8(SP)
	JAE  done

	PCALIGN $64

sequence:
	// The word is loaded before the sequence's size is known, which keeps the load out of the chain.
	MOVL  BIT, AX
	SHRL  $3, AX
	MOVL  BIT, CX
	ANDL  $7, CX
	ADDL  $56, CX
	LEAL  (LITERALS)(LENGTH*1), BX
	SUBL  OFFSET, CX
	SUBL  BX, CX
	TESTB CX, CX
	JS    done
	SHRXQ CX, block_input(BLOCK)(AX*1), BITS
	ADDL  OFFSET, BX
	MOVBLZX BX, AX
	SUBQ  AX, BIT

	// From the lowest bit: the three states, and the three values.
	SHRL  $8, BX
	SHRXQ BX, BITS, DX
	VALUE(LITERALS, AX)
	MOVL  AX, sequence_literals(OUT)
	VALUE(LENGTH, BX)
	MOVL  BX, sequence_length(OUT)
	RORXQ $32, OFFSET, CX
	BZHIL CX, DX, DX
	BTSL  CX, DX

	RORXL $8, OFFSET, CX
	BZHIL CX, BITS, BX
	SHRXL CX, BITS, BITS
	SHRL  $16, OFFSET
	ADDL  BX, OFFSET
	MOVQ  TABLE(const_offset)(BLOCK)(OFFSET*8), OFFSET
	RORXL $8, LENGTH, CX
	BZHIL CX, BITS, BX
	SHRXL CX, BITS, BITS
	SHRL  $16, LENGTH
	ADDL  BX, LENGTH
	MOVQ  TABLE(const_matchLength)(BLOCK)(LENGTH*8), LENGTH
	RORXL $8, LITERALS, CX
	BZHIL CX, BITS, BX
	SHRL  $16, LITERALS
	ADDL  BX, LITERALS
	MOVQ  TABLE(const_literalLength)(BLOCK)(LITERALS*8), LITERALS

	// This is resolve without a branch. DX becomes the rank plus one.
	LEAL    -3(DX), BX
	CMPL    AX, $1
	ADCL    $0, DX
	CMPL    DX, $3
	CMOVLEQ RECENT2, BX
	CMOVLCC RECENT1, RECENT2
	CMPL    DX, $2
	CMOVLEQ RECENT1, BX
	CMOVLCC RECENT0, RECENT1
	CMOVLCS RECENT0, BX
	TESTL   BX, BX
	JZ      lastLessOne

resolved:
	MOVL BX, RECENT0
	MOVL BX, sequence_offset(OUT)
	ADDQ $const_sequenceSize, OUT
	CMPQ BIT, first-16(SP)
	JLT  done
	CMPQ OUT, end-8(SP)
	JB   sequence

done:
	ADDQ $56, BIT
	MOVQ BIT, (block_reader+sequenceReader_bit)(BLOCK)
	MOVQ LITERALS, STATE(const_literalLength)(BLOCK)
	MOVQ LENGTH, STATE(const_matchLength)(BLOCK)
	MOVQ OFFSET, STATE(const_offset)(BLOCK)
	MOVL RECENT0, RECENT(0)(BLOCK)
	MOVL RECENT1, RECENT(1)(BLOCK)
	MOVL RECENT2, RECENT(2)(BLOCK)
	SUBQ out_base+8(FP), OUT
	MOVL OUT, AX
	XORL DX, DX
	MOVL $const_sequenceSize, CX
	DIVL CX
	MOVQ AX, ret+32(FP)
	RET

lastLessOne:
	LEAL -1(RECENT0), BX
	JMP  resolved

#undef OFFSET
#undef LENGTH

#define WINDOW   R8
#define SEQUENCE SI
#define BUFFER   R9
#define AT       DI  // as an index, like TO, END and FROM
#define SOURCE   R10 // of literals
#define COUNT    AX  // of literals
#define LENGTH   BX
#define OFFSET   CX
#define FROM     DX
#define TO       R11
#define END      R12
#define TAKEN    R13 // SOURCE after this sequence
#define LAP      R14

// func executeUsualAVX2(w *window, sequences []sequence) int
TEXT ·executeUsualAVX2(SB), NOSPLIT, $16-40
	MOVQ w+0(FP), WINDOW
	MOVQ sequences_base+8(FP), SEQUENCE
	MOVQ sequences_len+16(FP), AX
	LEAQ (AX)(AX*2), AX
	LEAQ (SEQUENCE)(AX*4), AX
	MOVQ AX, end-8(SP)
	MOVQ window_buffer(WINDOW), BUFFER
	MOVQ window_at(WINDOW), AT
	MOVQ window_lap(WINDOW), LAP
	MOVQ window_literals(WINDOW), SOURCE
	MOVQ (window_literals+8)(WINDOW), AX
	ADDQ SOURCE, AX
	MOVQ AX, sourceEnd-16(SP)
	JMP  more

	PCALIGN $64

sequence:
	MOVL sequence_literals(SEQUENCE), COUNT
	MOVL sequence_length(SEQUENCE), LENGTH
	MOVL sequence_offset(SEQUENCE), OFFSET
	CMPQ OFFSET, window_size(WINDOW)
	JA   placeholder

known:
	LEAQ (AT)(COUNT*1), TO
	LEAQ (TO)(LENGTH*1), END
	LEAQ (SOURCE)(COUNT*1), TAKEN
	CMPQ END, window_limit(WINDOW)
	JGT  done
	CMPQ TAKEN, sourceEnd-16(SP)
	JA   done

	// A match that ends before the ring's start lies in the lap before.
	MOVQ    END, FROM
	SUBQ    OFFSET, FROM
	LEAQ    (FROM)(LAP*1), R15
	CMOVQLE R15, FROM
	SUBQ    LENGTH, FROM
	JLT     done

	VMOVDQU (SOURCE), Y0
	VMOVDQU Y0, (BUFFER)(AT*1)
	CMPL    COUNT, $32
	JA      manyLiterals

match:
	CMPL    OFFSET, LENGTH
	JB      overlap
	VMOVDQU (BUFFER)(FROM*1), Y0
	VMOVDQU Y0, (BUFFER)(TO*1)
	CMPL    LENGTH, $32
	JA      long

copied:
	MOVQ END, AT
	MOVQ TAKEN, SOURCE
	ADDQ $const_sequenceSize, SEQUENCE

more:
	CMPQ SEQUENCE, end-8(SP)
	JB   sequence

done:
	VZEROUPPER
	MOVQ AT, window_at(WINDOW)
	SUBQ window_literals(WINDOW), SOURCE
	ADDQ SOURCE, window_literals(WINDOW)
	SUBQ SOURCE, (window_literals+8)(WINDOW)
	SUBQ SOURCE, (window_literals+16)(WINDOW)
	SUBQ sequences_base+8(FP), SEQUENCE
	MOVL SEQUENCE, AX
	XORL DX, DX
	MOVL $const_sequenceSize, CX
	DIVL CX
	MOVQ AX, ret+32(FP)
	RET

placeholder:
	CMPL OFFSET, $const_firstPlaceholder
	JB   done
	MOVL OFFSET, DX
	SHRL $const_placeholderShift, DX
	ANDL $3, DX
	ADDL window_correction(WINDOW)(DX*4), OFFSET
	CMPQ OFFSET, window_size(WINDOW)
	JBE  known
	JMP  done

manyLiterals:
	MOVL $32, R15
	ADDQ BUFFER, AT

literalsStep:
	VMOVDQU (SOURCE)(R15*1), Y0
	VMOVDQU Y0, (AT)(R15*1)
	ADDL    $32, R15
	CMPL    R15, COUNT
	JB      literalsStep
	SUBQ    BUFFER, AT
	JMP     match

longStep:
	ADDQ $64, FROM
	ADDQ $64, TO
	SUBL $64, LENGTH

long:
	VMOVDQU 32(BUFFER)(FROM*1), Y0
	VMOVDQU Y0, 32(BUFFER)(TO*1)
	VMOVDQU 64(BUFFER)(FROM*1), Y0
	VMOVDQU Y0, 64(BUFFER)(TO*1)
	CMPL    LENGTH, $96
	JA      longStep
	JMP     copied

overlap:
	TESTL   OFFSET, OFFSET
	JZ      done
	VMOVDQU (BUFFER)(FROM*1), Y0
	CMPL    OFFSET, $32
	JB      nearStep
	VMOVDQU Y0, (BUFFER)(TO*1)
	JMP     long

	// Only the bytes between FROM and TO are right, so each copy gains that many.
nearStep:
	VMOVDQU Y0, (BUFFER)(TO*1)
	ADDQ    OFFSET, TO
	CMPQ    TO, END
	JB      nearStep
	JMP     copied
