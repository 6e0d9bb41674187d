//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The lanes' bits are in R8 to R13.
#define STATE         DI
#define ROW           SI // the first lane's next token
#define AHEAD          DX
#define BYTE_MASK     R14
#define LENGTH_ROOT   R15
#define DISTANCE_ROOT BP

#define INPUT     (tokenizer_in+input_buf)
#define LENGTHS   (tokenizer_blockState+blockState_tables+tables_lengths)
#define DISTANCES (tokenizer_blockState+blockState_tables+tables_distances)
#define TOKENS    (tokenizer_round+round_tokens)
#define STOPS     (tokenizer_round+round_stops)
#define STOPPED   (tokenizer_round+round_stopCount)
#define BITS(i)   (tokenizer_round+round_bits+8*i)
#define LANE(i)   (i*const_laneRoom*token__size)

// Where the parts of an entry are.
#define EXTRA 1
#define SIZE  2
#define SHIFT 3
#define VALUE 4

#define LOAD_WORD(bit) \
	MOVL  bit, AX; \
	SHRL  $3, AX; \
	ANDNL bit, BYTE_MASK, CX; \
	SHRXQ CX, INPUT(STATE)(AX*1), AHEAD; \
	BZHIL LENGTH_ROOT, AHEAD, AX

#define STEP(i, bit, rare, back) \
	LOAD_WORD(bit); \
	MOVW    bit, (LANE(i)+token_bit)(ROW); \
	MOVBLZX (LENGTHS+SIZE)(STATE)(AX*8), BX; \
	MOVL    (LENGTHS+VALUE)(STATE)(AX*8), CX; \
	MOVL    CX, (LANE(i)+token_head)(ROW); \
	SHRXQ   BX, AHEAD, AHEAD; \
	BZHIL   DISTANCE_ROOT, AHEAD, AX; \
	CMPL    CX, $(1<<const_lengthShift); \
	CMOVLCS noDistance-16(SP), AX; \
	MOVL    DISTANCES(STATE)(AX*8), CX; \
	BEXTRL  CX, AHEAD, AHEAD; \
	ADDL    (DISTANCES+VALUE)(STATE)(AX*8), AHEAD; \
	MOVW    AHEAD, (LANE(i)+token_distance)(ROW); \
	ADDB    (DISTANCES+SIZE)(STATE)(AX*8), BX; \
	JS      rare; \
	ADDL    BX, bit; \
back:

// FOLLOW_LINK turns AX from the index of a link into that of the entry for AHEAD.
#define FOLLOW_LINK(table, root) \
	MOVL AHEAD, CX; \
	ANDL $((1<<const_longestCode)-1), CX; \
	SHRL $root, CX; \
	MOVL (table+VALUE)(STATE)(AX*8), AX; \
	ADDL CX, AX

// RARE is the method tables.token, and what runLanesPortable does with its result.
#define RARE(i, bit, rare, back, direct, whole, near, stop) \
rare: \
	LOAD_WORD(bit); \
	MOVBLZX (LENGTHS+SIZE)(STATE)(AX*8), BX; \
	TESTB   BX, BX; \
	JNS     whole; \
	TESTB   $(const_isLink>>24), (LENGTHS+SHIFT)(STATE)(AX*8); \
	JZ      direct; \
	FOLLOW_LINK(LENGTHS, const_lengthRoot); \
direct: \
	MOVBLZX (LENGTHS+SHIFT)(STATE)(AX*8), BX; \
	TESTB   BX, BX; \
	JS      stop; \
	MOVL    LENGTHS(STATE)(AX*8), CX; \
	BEXTRL  CX, AHEAD, CX; \
	SHLXL   BX, CX, CX; \
	ADDL    (LENGTHS+VALUE)(STATE)(AX*8), CX; \
	MOVL    CX, (LANE(i)+token_head)(ROW); \
	MOVBLZX LENGTHS(STATE)(AX*8), BX; \
	ADDB    (LENGTHS+EXTRA)(STATE)(AX*8), BX; \
whole: \
	SHRXQ   BX, AHEAD, AHEAD; \
	BZHIL   DISTANCE_ROOT, AHEAD, AX; \
	CMPL    (LANE(i)+token_head)(ROW), $(1<<const_lengthShift); \
	CMOVLCS noDistance-16(SP), AX; \
	TESTB   $(const_isLink>>24), (DISTANCES+SHIFT)(STATE)(AX*8); \
	JZ      near; \
	FOLLOW_LINK(DISTANCES, const_distanceRoot); \
near: \
	CMPB    (DISTANCES+SHIFT)(STATE)(AX*8), $0; \
	JS      stop; \
	MOVL    DISTANCES(STATE)(AX*8), CX; \
	BEXTRL  CX, AHEAD, AHEAD; \
	ADDL    (DISTANCES+VALUE)(STATE)(AX*8), AHEAD; \
	MOVW    AHEAD, (LANE(i)+token_distance)(ROW); \
	ADDB    CX, BX; \
	ADDB    (DISTANCES+EXTRA)(STATE)(AX*8), BX; \
	ADDL    BX, bit; \
	JMP     back; \
stop: \
	INCL    bit; \
	LEAQ    LANE(i)(ROW), AX; \
	SUBQ    TOKENS(STATE), AX; \
	SHRL    $3, AX; \
	MOVQ    STOPPED(STATE), CX; \
	MOVW    AX, STOPS(STATE)(CX*2); \
	INCQ    CX; \
	MOVQ    CX, STOPPED(STATE); \
	CMPQ    CX, $(const_mostStops*((i+7)/8)); \
	JB      back; \
	MOVQ    ROW, end-8(SP); \
	JMP     back

// func runLanesBMI2(t *tokenizer, steps int) int
TEXT ·runLanesBMI2(SB), NOSPLIT, $24-24
	MOVQ t+0(FP), STATE
	MOVQ steps+8(FP), AX
	MOVQ TOKENS(STATE), ROW
	LEAQ (ROW)(AX*token__size), AX
	MOVQ AX, end-8(SP)
	MOVQ $const_noDistance, noDistance-16(SP)
	MOVQ BP, frame-24(SP)
	MOVL $~7, BYTE_MASK
	MOVL $const_lengthRoot, LENGTH_ROOT
	MOVL $const_distanceRoot, DISTANCE_ROOT
	MOVQ BITS(0)(STATE), R8
	MOVQ BITS(1)(STATE), R9
	MOVQ BITS(2)(STATE), R10
	MOVQ BITS(3)(STATE), R11
	MOVQ BITS(4)(STATE), R12
	MOVQ BITS(5)(STATE), R13

	PCALIGN $64

row:
	STEP(0, R8, rare0, back0)
	STEP(1, R9, rare1, back1)
	STEP(2, R10, rare2, back2)
	STEP(3, R11, rare3, back3)
	STEP(4, R12, rare4, back4)
	STEP(5, R13, rare5, back5)
	ADDQ $token__size, ROW
	CMPQ ROW, end-8(SP)
	JB   row

	MOVQ frame-24(SP), BP
	MOVQ R8, BITS(0)(STATE)
	MOVQ R9, BITS(1)(STATE)
	MOVQ R10, BITS(2)(STATE)
	MOVQ R11, BITS(3)(STATE)
	MOVQ R12, BITS(4)(STATE)
	MOVQ R13, BITS(5)(STATE)
	SUBQ TOKENS(STATE), ROW
	SHRQ $3, ROW
	MOVQ ROW, ret+16(FP)
	RET

	RARE(0, R8, rare0, back0, direct0, whole0, near0, stop0)
	RARE(1, R9, rare1, back1, direct1, whole1, near1, stop1)
	RARE(2, R10, rare2, back2, direct2, whole2, near2, stop2)
	RARE(3, R11, rare3, back3, direct3, whole3, near3, stop3)
	RARE(4, R12, rare4, back4, direct4, whole4, near4, stop4)
	RARE(5, R13, rare5, back5, direct5, whole5, near5, stop5)

#define WINDOW   R8
#define TOKEN    SI
#define LAST     R9  // the end of the tokens
#define AT       DI
#define FULL     R10
#define OLDEST   R11
#define LITERALS AX
#define LENGTH   BX
#define DISTANCE CX
#define FROM     DX

// func executeAVX2(w *window, tokens []token) (n int, ok bool)
TEXT ·executeAVX2(SB), NOSPLIT, $0-41
	MOVQ w+0(FP), WINDOW
	MOVQ tokens_base+8(FP), TOKEN
	MOVQ tokens_len+16(FP), LAST
	LEAQ (TOKEN)(LAST*token__size), LAST
	MOVQ window_written(WINDOW), AT
	LEAQ window_out(WINDOW)(AT*1), AT
	MOVQ window_oldest(WINDOW), OLDEST
	LEAQ window_out(WINDOW)(OLDEST*1), OLDEST
	LEAQ (window_out+const_outputSize)(WINDOW), FULL
	JMP  more

	PCALIGN $64

token:
	MOVWLZX token_head(TOKEN), LITERALS
	MOVW    LITERALS, (AT)
	MOVBLZX (token_head+2)(TOKEN), FROM
	ADDQ    FROM, AT
	MOVBLZX (token_head+3)(TOKEN), LENGTH
	MOVWLZX token_distance(TOKEN), DISTANCE
	ADDQ    $token__size, TOKEN
	MOVQ    AT, FROM
	SUBQ    DISTANCE, FROM
	CMPQ    FROM, OLDEST
	JLT     tooFar
	VMOVDQU (FROM), Y0
	VMOVDQU Y0, (AT)
	CMPL    LENGTH, $32
	JA      long
	CMPL    DISTANCE, LENGTH
	JB      near

copied:
	ADDQ LENGTH, AT

more:
	CMPQ AT, FULL
	JAE  done
	CMPQ TOKEN, LAST
	JB   token

done:
	VZEROUPPER
	LEAQ window_out(WINDOW), AX
	SUBQ AX, AT
	MOVQ AT, window_written(WINDOW)
	SUBQ tokens_base+8(FP), TOKEN
	SHRQ $3, TOKEN
	MOVQ TOKEN, n+32(FP)
	MOVB $1, ok+40(FP)
	RET

long:
	CMPL    LENGTH, $const_longLength
	CMOVLEQ LITERALS, LENGTH
	CMPL    DISTANCE, $32
	JB      near
	MOVL    $32, AX

longStep:
	VMOVDQU (FROM)(AX*1), Y0
	VMOVDQU Y0, (AT)(AX*1)
	VMOVDQU 32(FROM)(AX*1), Y0
	VMOVDQU Y0, 32(AT)(AX*1)
	ADDL    $64, AX
	CMPL    AX, LENGTH
	JB      longStep
	JMP     copied

	// Only the bytes between FROM and AT are right, so each copy gains that many.
near:
	MOVL DISTANCE, AX

nearStep:
	VMOVDQU Y0, (AT)(AX*1)
	ADDL    DISTANCE, AX
	CMPL    AX, LENGTH
	JB      nearStep
	JMP     copied

tooFar:
	TESTL LENGTH, LENGTH
	JZ    more
	VZEROUPPER
	MOVQ  $0, n+32(FP)
	MOVB  $0, ok+40(FP)
	RET
