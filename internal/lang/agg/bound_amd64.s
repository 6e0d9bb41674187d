#include "go_asm.h"
#include "textflag.h"

// A decimal.Num is its coefficient, a word with its scale and above that its form, and a pointer.
#define NUM_SIZE   24
#define SMALL_FORM (1<<32)

// ONE leaves the loop unless a value and its bound are of the scale. To meet a value twice changes nothing.
#define ONE(i, raise, back) \
	MOVL  (4*i)(BX)(AX*4), DX; \
	CMPQ  DX, R8; \
	JAE   done; \
	SHLQ  $4, DX; \
	CMPL  R11, bound_form(DI)(DX*1); \
	JNE   done; \
	CMPQ  R10, (NUM_SIZE*i+8)(SI); \
	JNE   done; \
	MOVQ  (NUM_SIZE*i)(SI), R12; \
	IMULQ R9, R12; \
	CMPQ  R12, bound_coef(DI)(DX*1); \
	JGT   raise; \
back:

#define RAISE(raise, back) \
raise: \
	MOVQ R12, bound_coef(DI)(DX*1); \
	JMP  back

// func raiseFours(bounds []bound, groups []uint32, values []decimal.Num, sign int64, scale int) int
TEXT ·raiseFours(SB), NOSPLIT, $0-96
	MOVQ bounds_base+0(FP), DI
	MOVQ bounds_len+8(FP), R8
	MOVQ groups_base+24(FP), BX
	MOVQ groups_len+32(FP), CX
	MOVQ values_base+48(FP), SI
	MOVQ sign+72(FP), R9
	MOVQ scale+80(FP), R11
	MOVQ $SMALL_FORM, R10
	ADDQ R11, R10
	INCL R11
	XORL AX, AX
	ANDQ $~3, CX
	JZ   done

	PCALIGN $64

four:
	ONE(0, raise0, back0)
	ONE(1, raise1, back1)
	ONE(2, raise2, back2)
	ONE(3, raise3, back3)
	ADDQ $(4*NUM_SIZE), SI
	ADDQ $4, AX
	CMPQ AX, CX
	JB   four

done:
	MOVQ AX, ret+88(FP)
	RET

	RAISE(raise0, back0)
	RAISE(raise1, back1)
	RAISE(raise2, back2)
	RAISE(raise3, back3)
