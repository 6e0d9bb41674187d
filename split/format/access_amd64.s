#include "go_asm.h"
#include "textflag.h"

// SI is the line, DX its length, and R8 its entry. DI is the position, which is at
// most DX at every load. Whatever is unusual goes to done.

#define FROM(field) (8*field)(R8)
#define TO(field) (8*field+4)(R8)
#define SPREAD(value, low, vector) MOVL $value, AX; VMOVD AX, low; VPBROADCASTB low, vector

// EXPECT passes over size bytes, which must be those of the little-endian word.
#define EXPECT(size, word) \
	MOVQ (SI)(DI*1), AX   \
	MOVQ $word, BX        \
	XORQ BX, AX           \
	SHLQ $(64-8*size), AX \
	JNE  done             \
	ADDQ $size, DI        \
	CMPQ DI, DX           \
	JGT  done

// NONDIGITS loads the next bytes into Y0, and marks in Y7 those that are no digits.
#define NONDIGITS \
	VMOVDQU  (SI)(DI*1), Y0 \
	VPADDB   Y0, Y4, Y7     \
	VPCMPGTB Y7, Y5, Y7

// RUN makes a field of the 1 to 31 bytes that AX counts.
#define RUN(field) \
	TESTL $31, AX         \
	JEQ   done            \
	MOVL  DI, FROM(field) \
	ADDQ  AX, DI          \
	MOVL  DI, TO(field)   \
	CMPQ  DI, DX          \
	JGT   done

// COUNT makes a field of digits or a dash.
#define COUNT(field) \
	NONDIGITS                  \
	VPMOVMSKB Y7, AX           \
	TZCNTL    AX, AX           \
	MOVL      $1, BX           \
	CMPB      (SI)(DI*1), $'-' \
	CMOVLEQ   BX, AX           \
	RUN(field)

// STOPS marks in mask the quotes and backslashes among the 32 bytes from at.
#define STOPS(at, mask) \
	VMOVDQU   (SI)(at*1), Y0 \
	VPCMPEQB  Y0, Y1, Y7     \
	VPCMPEQB  Y0, Y2, Y0     \
	VPOR      Y7, Y0, Y0     \
	VPMOVMSKB Y0, mask

// TOQUOTE goes to the next quote, before which there may be no backslash. It takes 64 bytes
// at a time, so that most values end in the first round and the branch is predicted.
#define TOQUOTE(again) \
again:                  \
	LEAQ    32(DI), R12 \
	CMPQ    R12, DX     \
	CMOVQGT DX, R12     \
	STOPS(DI, AX)       \
	STOPS(R12, BX)      \
	SHLQ    $32, BX     \
	ORQ     BX, AX      \
	TZCNTQ  AX, AX      \
	ADDQ    AX, DI      \
	CMPQ    DI, DX      \
	JGE     done        \
	CMPL    AX, $64     \
	JEQ     again

// EACH_LINE and END_LINES make a loop over the lines whose bits are not set in R13.
// Its body ends at next, or at done, which sets the bit.
#define EACH_LINE \
	MOVQ entries_base+0(FP), R8 \
	MOVQ lines_base+24(FP), R9  \
	MOVQ before+48(FP), R13     \
	XORL CX, CX                 \
	SPREAD(0x22, X1, Y1)        \ // a quote
	SPREAD(0x5c, X2, Y2)        \ // a backslash
	SPREAD(0x20, X3, Y3)        \ // a space
	SPREAD(0x46, X4, Y4)        \ // puts the digits at the top of the signed bytes
	SPREAD(0x76, X5, Y5)        \ // the digit 0, so moved
	SPREAD(0x2e, X6, Y6)        \ // a dot
line:                           \
	BTQ  CX, R13                \
	JCS  next                   \
	MOVQ (R9), SI               \
	MOVQ 8(R9), DX

#define END_LINES \
next:                               \
	ADDQ $(8*const_accessWidth), R8 \
	ADDQ $16, R9                    \
	INCQ CX                         \
	CMPQ CX, lines_len+32(FP)       \
	JLT  line                       \
	VZEROUPPER                      \
	MOVQ R13, unusual+56(FP)        \
	RET                             \
done:                               \
	BTSQ CX, R13                    \
	JMP  next

// func parseAccessRequests(entries []accessEntry, lines []string, before uint64) (unusual uint64)
TEXT ·parseAccessRequests(SB), NOSPLIT, $0-64
	EACH_LINE
	TESTQ DX, DX
	JEQ   done
	LEAL  31(SI)(DX*1), AX
	TESTL $4064, AX
	JEQ   done
	XORL  DI, DI

	NONDIGITS
	VPCMPEQB  Y0, Y6, Y0
	VPANDN    Y7, Y0, Y7
	VPMOVMSKB Y7, AX
	TZCNTL    AX, AX
	RUN(const_accessIP)
	LEAL      3(DI), AX
	MOVL      AX, FROM(const_accessUser)
	INCL      AX
	MOVL      AX, TO(const_accessUser)
	EXPECT(6, 0x5b202d202d20)            // ` - - [`
	MOVL      $26, AX
	RUN(const_accessTime)
	EXPECT(3, 0x22205d)                  // `] "`

	// R10 is where the path starts, and R11 where it ends.
	VPCMPEQB  (SI)(DI*1), Y3, Y0
	VPMOVMSKB Y0, AX
	TZCNTL    AX, AX
	JCS       done
	MOVL      DI, FROM(const_accessMethod)
	ADDQ      DI, AX
	MOVL      AX, TO(const_accessMethod)
	LEAQ      1(AX), R10
	TOQUOTE(request)
	LEAQ      -9(DI), R11
	CMPQ      R11, R10
	JLT       done
	CMPL      (SI)(R11*1), $0x54544820     // ` HTT`
	JNE       done
	CMPL      2(SI)(R11*1), $0x2f505454    // `TTP/`
	JNE       done
	MOVL      R10, FROM(const_accessPath)
	MOVL      R11, TO(const_accessPath)
	INCL      R11
	MOVL      R11, FROM(const_accessProtocol)
	MOVL      DI, TO(const_accessProtocol)
	END_LINES

// func parseAccessCounts(entries []accessEntry, lines []string, before uint64) (unusual uint64)
TEXT ·parseAccessCounts(SB), NOSPLIT, $0-64
	EACH_LINE
	MOVL TO(const_accessProtocol), DI
	EXPECT(2, 0x2022)                 // `" `
	COUNT(const_accessStatus)
	EXPECT(1, 0x20)
	COUNT(const_accessBytes)
	END_LINES

// func parseAccessReferers(entries []accessEntry, lines []string, before uint64) (unusual uint64)
TEXT ·parseAccessReferers(SB), NOSPLIT, $0-64
	EACH_LINE
	MOVQ $0, FROM(const_accessReferer)
	MOVQ $0, FROM(const_accessAgent)
	MOVL TO(const_accessBytes), DI
	CMPQ DI, DX
	JEQ  next
	EXPECT(2, 0x2220)                  // ` "`
	MOVL DI, FROM(const_accessReferer)
	TOQUOTE(referer)
	MOVL DI, TO(const_accessReferer)
	END_LINES

// func parseAccessAgents(entries []accessEntry, lines []string, before uint64) (unusual uint64)
TEXT ·parseAccessAgents(SB), NOSPLIT, $0-64
	EACH_LINE
	MOVL  TO(const_accessReferer), DI
	TESTL DI, DI
	JEQ   next
	EXPECT(3, 0x222022)               // `" "`
	MOVL  DI, FROM(const_accessAgent)
	TOQUOTE(agent)
	MOVL  DI, TO(const_accessAgent)
	EXPECT(1, 0x22)
	JEQ   next
	EXPECT(1, 0x20)
	END_LINES
