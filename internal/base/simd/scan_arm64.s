#include "textflag.h"

// NEON cannot gather a bit from each byte. Instead each byte of a comparison keeps
// the bit of its place among eight, which is V8, and neighbours are added until eight are one.
#define PLACES \
	MOVD $0x8040201008040201, R5 \
	VDUP R5, V8.D2

// EQUAL writes to R0 a bit for each of the 64 bytes in V0 to V3 that is equal to those of wanted.
#define EQUAL(wanted) \
	VCMEQ  wanted.B16, V0.B16, V4.B16 \
	VCMEQ  wanted.B16, V1.B16, V5.B16 \
	VCMEQ  wanted.B16, V2.B16, V6.B16 \
	VCMEQ  wanted.B16, V3.B16, V7.B16 \
	VAND   V8.B16, V4.B16, V4.B16     \
	VAND   V8.B16, V5.B16, V5.B16     \
	VAND   V8.B16, V6.B16, V6.B16     \
	VAND   V8.B16, V7.B16, V7.B16     \
	VADDP  V5.B16, V4.B16, V4.B16     \
	VADDP  V7.B16, V6.B16, V6.B16     \
	VADDP  V6.B16, V4.B16, V4.B16     \
	VADDP  V4.B16, V4.B16, V4.B16     \
	VST1.P [V4.B8], 8(R0)

#define SPREAD(value, vector) \
	MOVD value, R5 \
	VDUP R5, vector.B16

// func markByte(dst []uint64, data []byte, c byte)
TEXT ·markByte(SB), NOSPLIT, $0-49
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R2
	MOVD  data_base+24(FP), R1
	MOVBU c+48(FP), R3
	PLACES
	VDUP  R3, V16.B16

block:
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
	EQUAL(V16)
	SUBS   $1, R2
	BNE    block
	RET

// func markTable(dst []tableMarks, data []byte, sep, newline byte)
TEXT ·markTable(SB), NOSPLIT, $0-50
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R2
	MOVD  data_base+24(FP), R1
	MOVBU sep+48(FP), R3
	MOVBU newline+49(FP), R4
	PLACES
	VDUP  R3, V16.B16
	VDUP  R4, V17.B16
	SPREAD($0x22, V18)
	SPREAD($0x0d, V19)

block:
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
	EQUAL(V16)
	EQUAL(V17)
	EQUAL(V18)
	EQUAL(V19)
	SUBS   $1, R2
	BNE    block
	RET

// CLASSIFY sets the bits of the stops and of the bytes that are no digits, among those of text.
#define CLASSIFY(text, stops, nonDigits) \
	VEOR  V16.B16, text.B16, V2.B16        \
	VUMIN V17.B16, V2.B16, V3.B16          \
	VCMEQ V2.B16, V3.B16, V2.B16           \
	VCMEQ V18.B16, text.B16, V3.B16        \
	VORR  V2.B16, V3.B16, V2.B16           \
	VAND  V8.B16, V2.B16, stops.B16        \
	VSUB  V19.B16, text.B16, V2.B16        \
	VUMAX V20.B16, V2.B16, V3.B16          \
	VCMEQ V2.B16, V3.B16, V2.B16           \
	VAND  V8.B16, V2.B16, nonDigits.B16

// func markJSONVector(stops, nonDigits []byte, text string)
TEXT ·markJSONVector(SB), NOSPLIT, $0-64
	MOVD stops_base+0(FP), R0
	MOVD stops_len+8(FP), R2
	MOVD nonDigits_base+24(FP), R3
	MOVD text_base+48(FP), R1
	PLACES
	SPREAD($0x02, V16) // puts the quote right after the control characters
	SPREAD($0x20, V17)
	SPREAD($0x5c, V18) // backslash
	SPREAD($0x30, V19) // the digit 0
	SPREAD($10, V20)

block:
	VLD1.P 32(R1), [V0.B16, V1.B16]
	CLASSIFY(V0, V4, V6)
	CLASSIFY(V1, V5, V7)
	VADDP  V5.B16, V4.B16, V4.B16
	VADDP  V7.B16, V6.B16, V6.B16
	VADDP  V6.B16, V4.B16, V4.B16
	VADDP  V4.B16, V4.B16, V4.B16
	VST1.P V4.S[0], 4(R0)
	VST1.P V4.S[1], 4(R3)
	SUBS   $4, R2
	BNE    block
	RET
