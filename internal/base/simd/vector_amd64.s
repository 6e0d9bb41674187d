#include "go_asm.h"
#include "textflag.h"

// The processor's own prefetcher stops at each page of a mapped file.
#define AHEAD 2048

// EQUAL sets mask to the bytes of the block in Y0 and Y1 that are equal to
// those of low and high. It overwrites AX.
#define EQUAL(low, high, mask) \
	VPCMPEQB  Y0, low, Y2  \
	VPCMPEQB  Y1, high, Y3 \
	VPMOVMSKB Y2, mask     \
	VPMOVMSKB Y3, AX       \
	SHLQ      $32, AX      \
	ORQ       AX, mask

// EMIT moves the lowest bit of mask, as the offset after its byte, to slot i
// at DX. R13 is the offset after the block's first byte. With no bit left it
// writes rubbish, which costs less than a branch and is overwritten by the next
// block. BLSR would be shorter, but takes twice as long on some processors.
#define EMIT(mask, i) \
	TZCNTQ mask, AX      \
	LEAQ   -1(mask), R14 \
	ADDL   R13, AX       \
	ANDQ   R14, mask     \
	MOVL   AX, (4*i)(DX)

// afterBytes is the offset after each byte of a block.
DATA afterBytes<>+0(SB)/8, $0x0807060504030201
DATA afterBytes<>+8(SB)/8, $0x100f0e0d0c0b0a09
DATA afterBytes<>+16(SB)/8, $0x1817161514131211
DATA afterBytes<>+24(SB)/8, $0x201f1e1d1c1b1a19
DATA afterBytes<>+32(SB)/8, $0x2827262524232221
DATA afterBytes<>+40(SB)/8, $0x302f2e2d2c2b2a29
DATA afterBytes<>+48(SB)/8, $0x3837363534333231
DATA afterBytes<>+56(SB)/8, $0x403f3e3d3c3b3a39
GLOBL afterBytes<>(SB), RODATA|NOPTR, $64

// COMPRESS does what EMIT does, for all the bits of mask, sixteen at a time. It
// adds their number to count. DX is the list, Z16 afterBytes, and Z17 the block's offset.
// Z18 is cleared first, because AMD's VPCOMPRESSB waits for its old value even when it zeroes.
#define COMPRESS(mask, count, again) \
	LEAQ          (DX)(count*4), DX  \
	KMOVQ         mask, K1           \
	VPXORQ        X18, X18, X18      \
	VPCOMPRESSB.Z Z16, K1, Z18       \
	POPCNTQ       mask, AX           \
	ADDQ          AX, count          \
again:                               \
	VPMOVZXBD     X18, Z19           \
	VPADDD        Z17, Z19, Z19      \
	VMOVDQU32     Z19, (DX)          \
	VALIGND       $4, Z18, Z18, Z18  \
	ADDQ          $64, DX            \
	SUBQ          $16, AX            \
	JGT           again

// func lineEndsVector(dst []uint32, want int, data []byte, newline byte) (n, at int)
TEXT ·lineEndsVector(SB), NOSPLIT, $0-80
	MOVQ         dst_base+0(FP), DI
	MOVQ         want+24(FP), R9
	MOVQ         data_base+32(FP), SI
	MOVQ         data_len+40(FP), R10
	MOVBLZX      newline+56(FP), AX
	VMOVD        AX, X4
	VPBROADCASTB X4, Y4
	SUBQ         $64, R10
	XORL         CX, CX
	XORL         R8, R8

block:
	CMPQ       CX, R10
	JGT        done
	CMPQ       R8, R9
	JGE        done
	PREFETCHT0 AHEAD(SI)(CX*1)
	VMOVDQU    (SI)(CX*1), Y0
	VMOVDQU    32(SI)(CX*1), Y1
	EQUAL(Y4, Y4, BX)
	LEAQ       (DI)(R8*4), DX
	LEAL       1(CX), R13
	POPCNTQ    BX, AX
	ADDQ       AX, R8

ends:
	EMIT(BX, 0)
	EMIT(BX, 1)
	ADDQ  $8, DX
	TESTQ BX, BX
	JNZ   ends
	ADDQ  $64, CX
	JMP   block

done:
	MOVQ R8, n+64(FP)
	MOVQ CX, at+72(FP)
	VZEROUPPER
	RET

// func indexVector(s *tableState, data []byte, cells, rows []uint32)
//
// DI is s, R8 and R9 count cells and rows, and R10 is the start of the last
// block to do. BX holds a block's delimiters, R11 its newlines, R12 its quotes.
TEXT ·indexVector(SB), NOSPLIT, $0-80
	MOVQ         s+0(FP), DI
	MOVQ         data_base+8(FP), SI
	MOVQ         data_len+16(FP), R10
	SUBQ         $64, R10
	MOVQ         tableState_at(DI), CX
	MOVQ         tableState_cells(DI), R8
	MOVQ         tableState_rows(DI), R9
	VPBROADCASTB tableState_sep(DI), Y4
	VPBROADCASTB tableState_newline(DI), Y5
	MOVL         $0x22, AX
	VMOVD        AX, X6
	VPBROADCASTB X6, Y6
	MOVL         $0x0d, AX
	VMOVD        AX, X7
	VPBROADCASTB X7, Y7
	VPCMPEQB     X8, X8, X8
	CMPB         ·compressing(SB), $0
	JEQ          block
	VMOVDQU64    afterBytes<>(SB), Z16
	VPBROADCASTB X4, Z20
	VPBROADCASTB X5, Z21
	VPBROADCASTB X6, Z22
	KMOVQ        tableState_quoting(DI), K7
	MOVQ         $(1<<63), BX // a row starts here

	// Up to the first quote, a block needs less work and no state.
unquoted:
	CMPQ       CX, R10
	JGT        leave
	CMPQ       R8, tableState_wantCells(DI)
	JGE        leave
	CMPQ       R9, tableState_wantRows(DI)
	JGE        leave
	PREFETCHT0 AHEAD(SI)(CX*1)
	VMOVDQU64  (SI)(CX*1), Z23
	VPCMPEQB   Z23, Z22, K7, K3
	KORTESTQ   K3, K3
	JNZ        leave
	VPCMPEQB   Z23, Z20, K2
	VPCMPEQB   Z23, Z21, K3
	KMOVQ      K2, BX
	KMOVQ      K3, R11
	ORQ        R11, BX
	VPBROADCASTD CX, Z17
	MOVQ       cells_base+32(FP), DX
	COMPRESS(BX, R8, unquotedCells)
	MOVQ       rows_base+56(FP), DX
	COMPRESS(R11, R9, unquotedRows)
	ADDQ       $64, CX
	JMP        unquoted

leave:
	SHRQ $63, BX
	MOVQ BX, tableState_afterDelimiter(DI)

block:
	CMPQ       CX, R10
	JGT        done
	CMPQ       R8, tableState_wantCells(DI)
	JGE        done
	CMPQ       R9, tableState_wantRows(DI)
	JGE        done
	PREFETCHT0 AHEAD(SI)(CX*1)
	VMOVDQU    (SI)(CX*1), Y0
	VMOVDQU    32(SI)(CX*1), Y1
	EQUAL(Y4, Y4, BX)
	EQUAL(Y5, Y5, R11)
	EQUAL(Y6, Y6, R12)
	ORQ        R11, BX
	ANDQ       tableState_quoting(DI), R12
	MOVQ       R12, AX
	ORQ        tableState_inside(DI), AX
	ORQ        tableState_afterClose(DI), AX
	ORQ        tableState_afterCloseCR(DI), AX
	JNZ        quoted

flatten:
	MOVQ    BX, AX
	SHRQ    $63, AX
	MOVQ    AX, tableState_afterDelimiter(DI)
	ANDQ    BX, R11
	CMPB    ·compressing(SB), $0
	JEQ     emit

	VPBROADCASTD CX, Z17
	MOVQ cells_base+32(FP), DX
	COMPRESS(BX, R8, moreCells)
	MOVQ rows_base+56(FP), DX
	COMPRESS(R11, R9, moreRows)
	ADDQ $64, CX
	JMP  block

emit:
	LEAL    1(CX), R13
	MOVQ    cells_base+32(FP), DX
	LEAQ    (DX)(R8*4), DX
	POPCNTQ BX, AX
	ADDQ    AX, R8

cells:
	EMIT(BX, 0)
	EMIT(BX, 1)
	EMIT(BX, 2)
	EMIT(BX, 3)
	EMIT(BX, 4)
	EMIT(BX, 5)
	EMIT(BX, 6)
	EMIT(BX, 7)
	EMIT(BX, 8)
	EMIT(BX, 9)
	ADDQ    $40, DX
	TESTQ   BX, BX
	JNZ     cells
	MOVQ    rows_base+56(FP), DX
	LEAQ    (DX)(R9*4), DX
	POPCNTQ R11, AX
	ADDQ    AX, R9

rows:
	EMIT(R11, 0)
	EMIT(R11, 1)
	ADDQ  $8, DX
	TESTQ R11, R11
	JNZ   rows
	ADDQ  $64, CX
	JMP   block

	// This is outsideQuotes, whose names the comments use.
quoted:
	ORQ        R12, tableState_quotes(DI)
	VMOVQ      R12, X2
	VPCLMULQDQ $0, X8, X2, X2
	VMOVQ      X2, DX
	XORQ       tableState_inside(DI), DX // inside
	ANDNQ      BX, DX, BX                // delimiters
	ANDNQ      R12, DX, R13              // closes
	MOVQ       DX, AX
	SARQ       $63, AX
	MOVQ       AX, tableState_inside(DI)
	ANDQ       R12, DX                   // opens

	MOVQ tableState_afterClose(DI), R14
	LEAQ (R14)(R13*2), R14              // afterClose
	SHRQ $63, R13
	MOVQ R13, tableState_afterClose(DI)
	MOVQ DX, AX
	ANDQ R14, AX
	ORQ  AX, tableState_escapes(DI)

	MOVQ  tableState_afterDelimiter(DI), AX
	LEAQ  (AX)(BX*2), AX
	ORQ   R14, AX
	ANDNQ DX, AX, DX                        // stray
	ORQ   BX, R12
	ANDNQ R14, R12, R14                     // loose
	EQUAL(Y7, Y7, R13)
	ANDNQ R14, R13, AX
	ORQ   AX, DX
	MOVQ  tableState_afterCloseCR(DI), AX
	LEAQ  (AX)(R14*2), AX
	SHRQ  $63, R14
	MOVQ  R14, tableState_afterCloseCR(DI)
	ANDNQ AX, R11, AX
	ORQ   AX, DX
	JZ    flatten

	MOVB  $1, tableState_stray(DI)
	MOVQ  $-1, R10
	LEAQ  -1(DX), AX
	ANDNQ AX, DX, AX
	ANDQ  AX, BX
	JMP   flatten

done:
	MOVQ CX, tableState_at(DI)
	MOVQ R8, tableState_cells(DI)
	MOVQ R9, tableState_rows(DI)
	VZEROUPPER
	RET

// FILLED sets BX to the bytes that are not blank among the next 64 of a line.
// The line is at SI, CX bytes of it are done, and DX (above 0) are left. Where
// reading on would leave both the line and the page, it reads the 64 bytes
// that end with the line, and shifts the surplus out.
#define FILLED \
	MOVL    $64, AX        \
	CMPQ    DX, AX         \
	CMOVQGT AX, DX         \
	LEAQ    (SI)(CX*1), BX \
	SUBQ    DX, AX         \
	MOVL    BX, R13        \
	ANDL    $4095, R13     \
	CMPL    R13, $4032     \
	MOVL    $0, R13        \
	CMOVQHI AX, R13        \
	SUBQ    R13, BX        \
	VMOVDQU (BX), Y0       \
	VMOVDQU 32(BX), Y1     \
	VPSHUFB Y0, Y4, Y5     \
	VPSHUFB Y1, Y4, Y6     \
	EQUAL(Y5, Y6, BX)      \
	NOTQ    BX             \
	SHRXQ   R13, BX, BX    \
	BZHIQ   DX, BX, BX

// func fieldVector(dst []Span, lines []string, skip int, blanks *Blanks)
//
// R8 is the line's header and R9 the number of lines left. R10 counts the
// fields still to skip, and R11 is one if the byte before was in a field.
TEXT ·fieldVector(SB), NOSPLIT, $0-64
	MOVQ           dst_base+0(FP), DI
	MOVQ           lines_base+24(FP), R8
	MOVQ           lines_len+32(FP), R9
	MOVQ           blanks+56(FP), AX
	VBROADCASTI128 (AX), Y4
	TESTQ          R9, R9
	JZ             done

line:
	MOVQ (R8), SI
	MOVQ skip+48(FP), R10
	XORL CX, CX
	XORL R11, R11

seek:
	MOVQ    8(R8), DX
	SUBQ    CX, DX
	JLE     absent
	FILLED
	LEAQ    (R11)(BX*2), AX
	ANDNQ   BX, AX, R12     // the first byte of each field
	POPCNTQ R12, AX
	CMPQ    R10, AX
	JLT     found
	SUBQ    AX, R10
	MOVQ    BX, R11
	SHRQ    $63, R11
	ADDQ    $64, CX
	JMP     seek

found:
	MOVL   $1, AX
	SHLXQ  R10, AX, AX
	PDEPQ  R12, AX, R12
	TZCNTQ R12, AX
	ADDL   CX, AX
	MOVL   AX, Span_From(DI)
	NEGQ   R12
	ANDNQ  R12, BX, BX       // the blanks after it
	JNZ    ended

extend:
	ADDQ $64, CX
	MOVQ 8(R8), DX
	SUBQ CX, DX
	JLE  store
	FILLED
	XORQ $-1, BX
	JZ   extend

ended:
	TZCNTQ BX, AX
	ADDQ   AX, CX

store:
	MOVL CX, Span_To(DI)

next:
	ADDQ $Span__size, DI
	ADDQ $16, R8
	DECQ R9
	JNZ  line

done:
	VZEROUPPER
	RET

absent:
	MOVQ $0, (DI)
	JMP  next
