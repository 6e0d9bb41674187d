//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define Z      DI
#define WIDTH  R8
#define CODE   R9
#define READ   R10
#define AT     R11
#define WINDOW R12
#define PROBS  SI
#define NODE   BX
#define P      AX // the probability of the bit in hand
#define ZERO   DX // has all bits set if that bit was 0

#define MODEL(part) (lzma_model+part)
#define DISTANCE(i) (lzma_distances+4*i)(Z)
#define SIZE        (lzma_window+8)(Z)

#define FILL \
	CMPL    WIDTH, $(1<<24); \
	JAE     7(PC); \
	MOVWLZX READ, DX; \
	MOVBLZX lzma_in(Z)(DX*1), DX; \
	SHLL    $8, CODE; \
	SHLL    $8, WIDTH; \
	ORL     DX, CODE; \
	INCQ    READ

// SPLIT leaves the carry set for a 0.
#define SPLIT \
	MOVL    WIDTH, DX; \
	SHRL    $const_probabilityBits, WIDTH; \
	IMULL   P, WIDTH; \
	SUBL    WIDTH, DX; \
	MOVL    CODE, R15; \
	SUBL    WIDTH, CODE; \
	CMOVLCC DX, WIDTH; \
	CMOVLCS R15, CODE

#define ADAPT(place) \
	SBBL ZERO, ZERO; \
	MOVL ZERO, R15; \
	ANDL $((1<<const_probabilityBits)-(1<<const_moveBits)+1), R15; \
	SUBL P, R15; \
	NEGL R15; \
	SARL $const_moveBits, R15; \
	SUBL R15, P; \
	MOVW P, place; \
	LEAL 1(ZERO)(NODE*2), NODE

// CHOOSE goes to one for a 1, which must start with CHOSE_ONE.
#define CHOOSE(place, one) \
	FILL; \
	MOVWLZX place, P; \
	MOVL    WIDTH, DX; \
	SHRL    $const_probabilityBits, DX; \
	IMULL   P, DX; \
	CMPL    CODE, DX; \
	JAE     one; \
	MOVL    DX, WIDTH; \
	MOVL    $(1<<const_probabilityBits), DX; \
	SUBL    P, DX; \
	SHRL    $const_moveBits, DX; \
	ADDL    DX, P; \
	MOVW    P, place

#define CHOSE_ONE(place) \
	SUBL DX, WIDTH; \
	SUBL DX, CODE; \
	MOVL P, DX; \
	SHRL $const_moveBits, DX; \
	SUBL DX, P; \
	MOVW P, place

#define ROOT \
	MOVL    $1, NODE; \
	MOVWLZX 2(PROBS), P

// BRANCH fetches both children while the bit is found. Those of a leaf lie in whatever follows the tree.
#define BRANCH \
	FILL; \
	MOVWLZX (PROBS)(NODE*4), R14; \
	MOVWLZX 2(PROBS)(NODE*4), CX; \
	SPLIT; \
	CMOVLCS R14, CX; \
	ADAPT((PROBS)(NODE*2)); \
	MOVL    CX, P

// EXPECTED is a step of afterMatch, with the byte expected in CX and agreeing in R14.
#define EXPECTED \
	FILL; \
	ADDL    CX, CX; \
	MOVL    CX, R13; \
	ANDL    R14, R13; \
	ADDL    R14, R13; \
	ADDL    NODE, R13; \
	MOVWLZX (PROBS)(R13*2), P; \
	SPLIT; \
	ADAPT((PROBS)(R13*2)); \
	XORL    CX, ZERO; \
	ANDL    ZERO, R14

// BACK is the function back.
#define BACK(at, result) \
	MOVQ    at, DX; \
	ADDQ    SIZE, DX; \
	TESTQ   at, at; \
	CMOVQGE at, DX; \
	MOVBLZX (WINDOW)(DX*1), result

#define NEXT_STATE(afterLiteral, afterMatch) \
	MOVL    $afterLiteral, AX; \
	MOVL    $afterMatch, DX; \
	CMPL    R13, $const_firstMatchState; \
	CMOVLCC DX, AX; \
	MOVL    AX, lzma_state(Z)

// func decodeUsualBMI2(z *lzma, end int)
TEXT ·decodeUsualBMI2(SB), NOSPLIT, $16-16
	MOVQ z+0(FP), Z
	MOVL (lzma_rc+rangeDecoder_width)(Z), WIDTH
	MOVL (lzma_rc+rangeDecoder_code)(Z), CODE
	MOVQ (lzma_rc+rangeDecoder_at)(Z), READ
	MOVQ lzma_at(Z), AT
	MOVQ lzma_window(Z), WINDOW

	// Until a symbol's kind is known, R13 is the state, R14 the place, and BX both as an index.
symbol:
	MOVL lzma_state(Z), R13
	MOVQ AT, CX
	SUBQ lzma_oldest(Z), CX
	MOVL CX, R14
	ANDL lzma_placeMask(Z), R14
	MOVL R13, BX
	SHLL $4, BX
	ADDL R14, BX
	CHOOSE(MODEL(model_isMatch)(Z)(BX*2), match)

	XORL  BX, BX
	TESTQ CX, CX
	JZ    literal
	LEAQ  -1(AT), BX
	BACK(BX, BX)

literal:
	ANDL    lzma_literalMask(Z), CX
	SHLL    $8, CX
	ORL     BX, CX
	MOVL    lzma_contextBits(Z), DX
	SHLXL   DX, CX, CX
	SHRL    $8, CX
	ANDL    $15, CX
	IMUL3L  $(2*const_literalSize), CX, CX
	LEAQ    MODEL(model_literals)(Z)(CX*1), PROBS
	LEAQ    ·afterLiteral(SB), DX
	MOVL    (DX)(R13*4), DX
	MOVL    DX, lzma_state(Z)
	CMPL    R13, $const_firstMatchState
	JAE     afterMatch
	ROOT
	BRANCH; BRANCH; BRANCH; BRANCH; BRANCH; BRANCH; BRANCH; BRANCH

put:
	MOVB NODE, (WINDOW)(AT*1)
	INCQ AT
	CMPQ AT, end+8(FP)
	JLT  symbol
	JMP  filled

afterMatch:
	MOVL DISTANCE(0), CX
	NOTQ CX
	ADDQ AT, CX
	BACK(CX, CX)
	MOVL $1, NODE
	MOVL $0x100, R14
	EXPECTED; EXPECTED; EXPECTED; EXPECTED; EXPECTED; EXPECTED; EXPECTED; EXPECTED
	JMP  put

match:
	CHOSE_ONE(MODEL(model_isMatch)(Z)(BX*2))
	CHOOSE(MODEL(model_isRepeat)(Z)(R13*2), repeat)
	NEXT_STATE(7, 10)
	MOVL DISTANCE(2), AX
	MOVL AX, DISTANCE(3)
	MOVL DISTANCE(1), AX
	MOVL AX, DISTANCE(2)
	MOVL DISTANCE(0), AX
	MOVL AX, DISTANCE(1)
	LEAQ MODEL(model_lengths)(Z), PROBS
	MOVB $1, isNew-8(SP)

	// The length ends up in R13.
length:
	SHLL $4, R14
	CHOOSE(lengthModel_notShort(PROBS), notShort)
	LEAQ lengthModel_shorts(PROBS)(R14*1), PROBS
	MOVL $(const_shortestMatch-8), R13
	ROOT

lastThree:
	BRANCH; BRANCH; BRANCH
	ADDL NODE, R13
	MOVQ R13, lzma_owed(Z)
	CMPB isNew-8(SP), $0
	JEQ  repeated

	MOVL    $(3+const_shortestMatch), AX
	CMPL    R13, AX
	CMOVLCS R13, AX
	SHLL    $7, AX
	LEAQ    (MODEL(model_slots)-128*const_shortestMatch)(Z)(AX*1), PROBS
	ROOT
	BRANCH; BRANCH; BRANCH; BRANCH; BRANCH; BRANCH

	// From the slot in NODE, the distance ends up in R13.
	SUBL $64, NODE
	MOVL NODE, R13
	CMPL NODE, $4
	JB   found
	MOVL NODE, CX
	SHRL $1, CX
	DECL CX
	ANDL $1, R13
	ORL  $2, R13
	CMPL NODE, $const_firstDirectSlot
	JB   near
	SUBL $4, CX

direct:
	FILL
	SHRL    $1, WIDTH
	MOVL    CODE, R15
	SUBL    WIDTH, CODE
	MOVL    CODE, ZERO
	CMOVLMI R15, CODE
	SARL    $31, ZERO
	LEAL    1(ZERO)(R13*2), R13
	DECL    CX
	JNZ     direct

	// The match's place is known to within its cache line, which comes while the last bits are decoded.
	SHLL       $4, R13
	MOVQ       AT, CX
	SUBQ       R13, CX
	MOVQ       SIZE, DX
	LEAQ       (CX)(DX*1), DX
	CMOVQLT    DX, CX
	PREFETCHT0 -8(WINDOW)(CX*1)
	LEAQ       MODEL(model_lowBits)(Z), PROBS
	ROOT
	BRANCH; BRANCH; BRANCH; BRANCH
	SHLL       $2, NODE
	MOVQ       $0xf7b3d591e6a2c480, AX // each number of four bits, reversed
	SHRXQ      NODE, AX, AX
	ANDL       $15, AX
	ADDL       AX, R13

found:
	MOVL R13, DISTANCE(0)

copy:
	MOVQ lzma_owed(Z), CX
	LEAQ (AT)(CX*1), R14
	CMPQ R14, end+8(FP)
	JGT  done
	CMPL R13, $15
	JB   done
	CMPQ R13, SIZE
	JAE  done
	NOTQ R13
	ADDQ AT, R13
	CMPQ R13, lzma_oldest(Z)
	JLT  done

	// Neither the copy nor its source, which may lie in the round before, reaches the window's end.
	MOVQ    SIZE, DX
	LEAQ    (R13)(DX*1), AX
	TESTQ   R13, R13
	CMOVQLT AX, R13
	SUBQ    $const_overshoot, DX
	CMPQ    R14, DX
	JGT     done
	ADDQ    R13, CX
	CMPQ    CX, DX
	JGT     done

copyStep:
	MOVOU (WINDOW)(R13*1), X0
	MOVOU X0, (WINDOW)(AT*1)
	MOVOU 16(WINDOW)(R13*1), X0
	MOVOU X0, 16(WINDOW)(AT*1)
	ADDQ  $32, R13
	ADDQ  $32, AT
	CMPQ  AT, R14
	JLT   copyStep
	MOVQ  R14, AT
	CMPQ  AT, end+8(FP)
	JLT   symbol

filled:
	MOVQ $0, lzma_owed(Z)

done:
	MOVL WIDTH, (lzma_rc+rangeDecoder_width)(Z)
	MOVL CODE, (lzma_rc+rangeDecoder_code)(Z)
	MOVQ READ, (lzma_rc+rangeDecoder_at)(Z)
	MOVQ AT, lzma_at(Z)
	RET

near:
	SHLXL CX, R13, R13
	MOVL  R13, AX
	SUBL  NODE, AX
	LEAQ  MODEL(model_nearBits)(Z)(AX*2), PROBS
	MOVL  $1, NODE
	MOVL  $1, R14

nearBit:
	FILL
	MOVWLZX (PROBS)(NODE*2), P
	SPLIT
	ADAPT((PROBS)(NODE*2))
	ANDNL   R14, ZERO, ZERO
	ADDL    ZERO, R13
	ADDL    R14, R14
	DECL    CX
	JNZ     nearBit
	JMP     found

notShort:
	CHOSE_ONE(lengthModel_notShort(PROBS))
	CHOOSE(lengthModel_long(PROBS), long)
	LEAQ lengthModel_mids(PROBS)(R14*1), PROBS
	MOVL $const_shortestMatch, R13
	ROOT
	JMP  lastThree

long:
	CHOSE_ONE(lengthModel_long(PROBS))
	LEAQ lengthModel_longs(PROBS), PROBS
	MOVL $(const_shortestMatch+16-256), R13
	ROOT
	BRANCH; BRANCH; BRANCH; BRANCH; BRANCH
	JMP  lastThree

repeat:
	CHOSE_ONE(MODEL(model_isRepeat)(Z)(R13*2))
	CHOOSE(MODEL(model_notFirst)(Z)(R13*2), notFirst)
	CHOOSE(MODEL(model_isLongRepeat)(Z)(BX*2), longRepeat)
	NEXT_STATE(9, 11)
	MOVQ $1, lzma_owed(Z)

repeated:
	MOVL DISTANCE(0), R13
	JMP  copy

longRepeat:
	CHOSE_ONE(MODEL(model_isLongRepeat)(Z)(BX*2))

repeatLength:
	NEXT_STATE(8, 11)
	LEAQ MODEL(model_repeatLengths)(Z), PROBS
	MOVB $0, isNew-8(SP)
	JMP  length

notFirst:
	CHOSE_ONE(MODEL(model_notFirst)(Z)(R13*2))
	CHOOSE(MODEL(model_notSecond)(Z)(R13*2), notSecond)
	MOVL DISTANCE(1), CX

moveFirst:
	MOVL DISTANCE(0), AX
	MOVL AX, DISTANCE(1)
	MOVL CX, DISTANCE(0)
	JMP  repeatLength

notSecond:
	CHOSE_ONE(MODEL(model_notSecond)(Z)(R13*2))
	CHOOSE(MODEL(model_notThird)(Z)(R13*2), notThird)
	MOVL DISTANCE(2), CX

moveSecond:
	MOVL DISTANCE(1), AX
	MOVL AX, DISTANCE(2)
	JMP  moveFirst

notThird:
	CHOSE_ONE(MODEL(model_notThird)(Z)(R13*2))
	MOVL DISTANCE(3), CX
	MOVL DISTANCE(2), AX
	MOVL AX, DISTANCE(3)
	JMP  moveSecond
