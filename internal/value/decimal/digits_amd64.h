// Macros that take four Nums apart into digits with AVX2. Package sortkey includes them too.

// LANES defines four 64-bit lanes, and ALL four of one value.
#define LANES(name, a, b, c, d) \
	DATA  name<>+0(SB)/8, $a  \
	DATA  name<>+8(SB)/8, $b  \
	DATA  name<>+16(SB)/8, $c \
	DATA  name<>+24(SB)/8, $d \
	GLOBL name<>(SB), RODATA|NOPTR, $32
#define ALL(name, value) LANES(name, value, value, value, value)

// A Num is its coefficient, a word that is small plus the scale if that is all there is to it, and a pointer.
#define NUM_SIZE 24
ALL(small, 0x100000000)

ALL(twoTo52, 0x4330000000000000)           // as a float, whose low bits then are a whole number
ALL(halfBelow, 0x432fffffffffffff)         // 2^52 - 0.5
ALL(perHundredMillion, 0x3e45798ee2308c3a) // 1e-8
ALL(hundredMillion, 100000000)
ALL(perTenThousand, 0xd1b71759)            // 2^45 / 10^4
ALL(tenThousand, 10000)
ALL(perHundred, 0x147b147b147b147b)        // 2^19 / 100
ALL(hundreds, 0x0064006400640064)
ALL(lowBits, 0x0101010101010101)

// LOAD_NUMS puts the coefficients of the Nums at SI in Y0, and in Y1 their scales, or far more for another
// form. The lanes hold the rows 0, 2, 1 and 3, which unpacking puts back in order. It overwrites Y2.
#define LOAD_NUMS \
	VMOVDQU     (SI), X0                     \
	VINSERTI128 $1, NUM_SIZE(SI), Y0, Y0     \
	VMOVDQU     (2*NUM_SIZE)(SI), X2         \
	VINSERTI128 $1, (3*NUM_SIZE)(SI), Y2, Y2 \
	VPUNPCKHQDQ Y2, Y0, Y1                   \
	VPUNPCKLQDQ Y2, Y0, Y0                   \
	VPXOR       small<>(SB), Y1, Y1

// The macros below overwrite Y7 and Y8.

// EIGHTS leaves the last eight digits in Y0, and moves those before them to Y3. Adding a half makes the floor exact.
#define EIGHTS \
	VPOR     twoTo52<>(SB), Y0, Y3           \
	VSUBPD   halfBelow<>(SB), Y3, Y3         \
	VMULPD   perHundredMillion<>(SB), Y3, Y3 \
	VROUNDPD $9, Y3, Y3                      \
	VADDPD   twoTo52<>(SB), Y3, Y3           \
	VPXOR    twoTo52<>(SB), Y3, Y3           \
	VPMULUDQ hundredMillion<>(SB), Y3, Y7    \
	VPSUBQ   Y7, Y0, Y0

// FOURS turns a number of eight digits into two of four: the first lowest, and the second so many bits above it.
#define FOURS(n, bits) \
	VPMULUDQ perTenThousand<>(SB), n, Y7 \
	VPSRLQ   $45, Y7, Y7                 \
	VPMULUDQ tenThousand<>(SB), Y7, Y8   \
	VPSUBQ   Y8, n, n                    \
	VPSLLQ   $bits, n, n                 \
	VPOR     Y7, n, n

// PAIRS does the same for each number of four digits.
#define PAIRS(n, bits) \
	VPMULHUW perHundred<>(SB), n, Y7 \
	VPSRLW   $3, Y7, Y7              \
	VPMULLW  hundreds<>(SB), Y7, Y8  \
	VPSUBW   Y8, n, n                \
	VPSLLD   $bits, n, n             \
	VPOR     Y7, n, n

// LEADING counts the leading zeros of digits, among the bytes that which marks. It leaves
// all bits set in each byte of Y6 whose digit is not zero. Y13 must be zero.
#define LEADING(digits, which, count) \
	VPCMPGTB Y13, digits, Y6     \
	VPSUBQ   Y6, Y13, count      \
	VPOR     Y6, count, count    \
	VPANDN   which, count, count \
	VPSADBW  Y13, count, count
