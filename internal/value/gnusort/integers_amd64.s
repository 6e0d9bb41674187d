#include "go_asm.h"
#include "textflag.h"

// plainKeysVector and printPlainVector store strings with no write barrier. That is safe
// because their callers hold on to what the old and the new ones point into.

// The 16 bytes at lastBytes+n select the last n.
DATA  lastBytes<>+16(SB)/8, $-1
DATA  lastBytes<>+24(SB)/8, $-1
GLOBL lastBytes<>(SB), RODATA|NOPTR, $32

// The 16 bytes at counting+n move a vector's bytes down by n.
DATA  counting<>+0(SB)/8, $0x0706050403020100
DATA  counting<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL counting<>(SB), RODATA|NOPTR, $32

// SPREAD fills a register with a 32-bit value.
#define SPREAD(value, X) \
	MOVL         $value, AX \
	VMOVD        AX, X      \
	VPBROADCASTD X, X

// START_PARSING sets R13 and X1 to X5.
#define START_PARSING \
	LEAQ lastBytes<>(SB), R13 \
	SPREAD(0x30303030, X1)    \
	SPREAD(0x09090909, X2)    \
	SPREAD(0x010a010a, X3)    \
	SPREAD(0x00010064, X4)    \
	SPREAD(0x00012710, X5)

// PARSE reads the CX bytes at SI, and leaves their magnitude in AX, and 1 in DX for a minus. It
// goes to done unless they are plain, and if their last 16 would start in the page before.
#define PARSE \
	TESTQ CX, CX                   \
	JEQ   done                     \
	LEAQ  -16(SI)(CX*1), DI        \
	XORL  DX, DX                   \
	CMPB  (SI), $'-'               \
	SETEQ DX                       \
	SUBQ  DX, CX                   \
	LEAQ  -1(CX), AX               \
	CMPQ  AX, $16                  \
	JCC   done                     \
	CMPB  (SI)(DX*1), $'0'         \
	JEQ   done                     \
	MOVL  DI, AX                   \
	ANDL  $4095, AX                \
	CMPL  AX, $4080                \
	JHI   done                     \
	VMOVDQU    (DI), X0            \
	VPSUBB     X1, X0, X0          \
	VPAND      (R13)(CX*1), X0, X0 \
	VPSUBUSB   X2, X0, X6          \
	VPTEST     X6, X6              \
	JNE        done                \
	VPMADDUBSW X3, X0, X0          \
	VPMADDWD   X4, X0, X0          \
	VPACKUSDW  X0, X0, X0          \
	VPMADDWD   X5, X0, X0          \
	VMOVQ      X0, AX              \
	MOVL       AX, BX              \
	SHRQ       $32, AX             \
	IMUL3Q     $100000000, BX, BX  \
	ADDQ       BX, AX

// func plainKeysVector(keys []string, slots [][integerRoom]byte, lines []string, flip uint64) int
TEXT ·plainKeysVector(SB), NOSPLIT, $0-88
	MOVQ keys_base+0(FP), R8
	MOVQ slots_base+24(FP), R9
	MOVQ lines_base+48(FP), R10
	MOVQ lines_len+56(FP), R11
	SHLQ $4, R11
	START_PARSING
	XORL R12, R12               // the row times 16
	JMP  test

line:
	MOVQ  (R10)(R12*1), SI
	MOVQ  8(R10)(R12*1), CX
	PARSE

	NEGQ   DX
	XORQ   flip+72(FP), DX
	SHLQ   $8, AX
	ORQ    $const_integerEnd, AX
	LZCNTQ AX, CX
	ANDL   $56, CX
	SHLXQ  CX, AX, AX
	XORQ   DX, AX
	BSWAPQ AX
	SHRL   $3, CX
	NEGQ   CX                   // the magnitude's bytes, less 7
	LEAL   (const_zeroMark+7)(CX), BX
	XORL   DX, BX
	LEAQ   (R9)(R12*1), DI
	MOVB   BX, (DI)
	MOVQ   AX, 1(DI)
	ADDQ   $9, CX
	MOVQ   DI, (R8)(R12*1)
	MOVQ   CX, 8(R8)(R12*1)
	ADDQ   $16, R12

test:
	CMPQ R12, R11
	JLT  line

done:
	SHRQ $4, R12
	MOVQ R12, ret+80(FP)
	RET

// START_PRINTING sets R13 to 10^16, R10 and X2 to X9. To divide, it has 2^90 / 10^8, 2^45 / 10^4,
// 2^19 / 100 and 2^16 / 10.
#define START_PRINTING \
	MOVQ    $0xabcc77118461cefd, R10 \
	MOVQ    $10000000000000000, R13  \
	SPREAD(0xd1b71759, X2)           \
	SPREAD(10000, X3)                \
	SPREAD(5243, X4)                 \
	SPREAD(100, X5)                  \
	SPREAD(0x199a199a, X6)           \
	SPREAD(0x000a000a, X7)           \
	SPREAD(0x30303030, X8)           \
	VPXOR   X9, X9, X9

// DIGITS halves the 16 digits of DX until each has a byte of X0. AX has a bit for each that is not zero.
#define DIGITS \
	MULXQ    R10, CX, AX        \
	SHRQ     $26, AX            \
	IMUL3Q   $100000000, AX, CX \
	SUBQ     CX, DX             \
	VMOVQ    AX, X0             \
	VPINSRQ  $1, DX, X0, X0     \
	VPMULUDQ X2, X0, X1         \
	VPSRLQ   $45, X1, X1        \
	VPMULUDQ X3, X1, X10        \
	VPSUBD   X10, X0, X0        \
	VPSLLQ   $32, X0, X0        \
	VPOR     X1, X0, X0         \
	VPMULHUW X4, X0, X1         \
	VPSRLW   $3, X1, X1         \
	VPMULLW  X5, X1, X10        \
	VPSUBW   X10, X0, X0        \
	VPSLLD   $16, X0, X0        \
	VPOR     X1, X0, X0         \
	VPMULHUW X6, X0, X1         \
	VPMULLW  X7, X1, X10        \
	VPSUBW   X10, X0, X0        \
	VPSLLW   $8, X0, X0         \
	VPOR     X1, X0, X0         \
	VPCMPGTB  X9, X0, X1        \
	VPMOVMSKB X1, AX

// func printPlainVector(keys []string, rooms []LineRoom, flip uint64, lineEnd byte) int
TEXT ·printPlainVector(SB), NOSPLIT, $0-72
	MOVQ    keys_base+0(FP), R8
	MOVQ    keys_len+8(FP), R11
	SHLQ    $4, R11
	MOVQ    rooms_base+24(FP), DI
	MOVBLZX lineEnd+56(FP), R9
	START_PRINTING
	XORL    R12, R12                 // the row times 16
	JMP     test

key:
	MOVQ    (R8)(R12*1), SI
	MOVL    SI, AX
	ANDL    $4095, AX
	CMPL    AX, $4087
	JHI     done                     // the next page may not be there
	MOVQ    8(R8)(R12*1), CX
	CMPQ    CX, $2
	JEQ     done                     // zero has no bytes to shift down
	MOVBQSX (SI), BX
	NOTQ    BX
	SARQ    $7, BX                   // all ones if the key is inverted
	MOVQ    1(SI), DX
	BSWAPQ  DX
	XORQ    BX, DX
	IMUL3L  $-8, CX, CX
	ADDL    $80, CX
	SHRXQ   CX, DX, DX               // the magnitude
	CMPQ    DX, R13
	JCC     done
	XORQ    flip+48(FP), BX

	DIGITS
	TZCNTL    AX, AX                 // the leading zeros
	VPOR      X8, X0, X0
	VMOVDQU   X0, 8(DI)
	MOVB      R9, 24(DI)
	MOVB      $'-', 7(DI)(AX*1)
	ADDQ      BX, AX
	LEAQ      8(DI)(AX*1), SI
	NEGQ      AX
	ADDQ      $17, AX
	MOVQ      SI, (R8)(R12*1)
	MOVQ      AX, 8(R8)(R12*1)
	ADDQ      $32, DI
	ADDQ      $16, R12

test:
	CMPQ R12, R11
	JLT  key

done:
	SHRQ $4, R12
	MOVQ R12, ret+64(FP)
	RET

// func parseWordsVector(words []uint64, records []string, flip uint64, lineEnd byte) int
TEXT ·parseWordsVector(SB), NOSPLIT, $0-72
	MOVQ    words_base+0(FP), R8
	MOVQ    records_base+24(FP), R10
	MOVQ    records_len+32(FP), R11
	MOVBLZX lineEnd+56(FP), R9
	START_PARSING
	XORL    R12, R12

record:
	MOVQ (R10), SI
	MOVQ 8(R10), CX
	DECQ CX
	JLT  done
	CMPB R9, (SI)(CX*1)
	JNE  done
	PARSE
	NEGQ DX
	XORQ DX, AX
	SUBQ DX, AX
	XORQ flip+48(FP), AX
	MOVQ AX, (R8)(R12*8)
	ADDQ $16, R10
	INCQ R12
	CMPQ R12, R11
	JLT  record

done:
	MOVQ R12, ret+64(FP)
	RET

// func printWordsVector(dst []byte, words []uint64, flip uint64, lineEnd byte) (n, size int)
TEXT ·printWordsVector(SB), NOSPLIT, $0-80
	MOVQ    dst_base+0(FP), DI
	MOVQ    words_base+24(FP), R8
	MOVQ    words_len+32(FP), R11
	MOVBLZX lineEnd+56(FP), R9
	LEAQ    counting<>(SB), SI
	START_PRINTING
	XORL    R12, R12

word:
	MOVQ    (R8)(R12*8), DX
	XORQ    flip+48(FP), DX
	MOVQ    DX, BX
	SARQ    $63, BX
	XORQ    BX, DX
	SUBQ    BX, DX
	CMPQ    DX, R13
	JCC     done
	DIGITS
	ORL     $0x8000, AX
	TZCNTL  AX, AX                   // the leading zeros
	VPOR    X8, X0, X0
	VPSHUFB (SI)(AX*1), X0, X0
	MOVB    $'-', (DI)
	SUBQ    BX, DI
	VMOVDQU X0, (DI)
	SUBQ    AX, DI
	MOVB    R9, 16(DI)
	ADDQ    $17, DI
	INCQ    R12
	CMPQ    R12, R11
	JLT     word

done:
	SUBQ dst_base+0(FP), DI
	MOVQ R12, n+64(FP)
	MOVQ DI, size+72(FP)
	RET
