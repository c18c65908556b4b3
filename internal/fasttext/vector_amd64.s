#include "textflag.h"

#define SPLAT(value, x, y) \
	MOVL         value, AX \
	VMOVD        AX, x     \
	VPBROADCASTD x, y

// COMPRESS stores at DI the lanes of y whose bits are set in AX, and moves DI past them.
#define COMPRESS(y, scratch) \
	VPMOVZXBD (R11)(AX*8), scratch \
	VPERMD    y, scratch, scratch  \
	VMOVDQU   scratch, (DI)        \
	POPCNTL   AX, AX               \
	LEAQ      (DI)(AX*4), DI

// FOLLOW adds the byte at an offset to the characters in Y0, where it and all before it
// continue them. Y1 says where those before it did.
#define FOLLOW(offset) \
	VPMOVZXBD offset(SI), Y2      \
	VPAND     Y15, Y2, Y3         \
	VPCMPEQD  Y14, Y3, Y3         \
	VPAND     Y3, Y1, Y1          \
	VPAND     Y1, Y2, Y2          \
	VPSLLD    $(8*offset), Y2, Y2 \
	VPOR      Y2, Y0, Y0

// func packChars(chars []uint32, spaces, starts, text []byte) int
TEXT ·packChars(SB), NOSPLIT, $0-104
	MOVQ chars_base+0(FP), DI
	MOVQ spaces_base+24(FP), R8
	MOVQ starts_base+48(FP), R9
	MOVQ text_base+72(FP), SI
	MOVQ text_len+80(FP), CX
	LEAQ ·compressions(SB), R11
	SPLAT($0xc0, X15, Y15)
	SPLAT($0x80, X14, Y14)
	SPLAT($0x20, X13, Y13)
	SPLAT($0x807c0000, X12, Y12) // from the highest bit: NUL, and tab to carriage return

eight:
	VPMOVZXBD (SI), Y0
	VPCMPEQD  Y13, Y0, Y4
	VPSLLVD   Y0, Y12, Y5
	VPSRAD    $31, Y5, Y5
	VPOR      Y5, Y4, Y4  // spaces
	VPAND     Y15, Y0, Y5
	VPCMPEQD  Y14, Y5, Y5 // continuation bytes
	VPCMPEQD  Y1, Y1, Y1
	FOLLOW(1)
	FOLLOW(2)
	FOLLOW(3)
	VPANDN    Y0, Y4, Y0
	VMOVMSKPS Y4, AX
	MOVB      AX, (R8)
	VMOVMSKPS Y5, AX
	XORL      $0xff, AX
	MOVB      AX, (R9)
	COMPRESS(Y0, Y2)
	INCQ      R8
	INCQ      R9
	ADDQ      $8, SI
	SUBQ      $8, CX
	JNZ       eight

	SUBQ chars_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+96(FP)
	VZEROUPPER
	RET

// EXTEND hashes the characters at an offset, with bracket for a space, from the hashes
// in from to those in to. It sets space where they are spaces. Y12 is zero.
#define EXTEND(offset, bracket, from, to, space, more, done) \
	VMOVDQU   offset(SI), Y8          \
	VPSLLD    $24, Y8, Y9             \
	VPCMPEQD  Y12, Y9, space          \
	VPBLENDVB space, bracket, Y8, Y8  \
	VPSLLD    $24, Y8, Y9             \
	VPSRAD    $24, Y9, Y9             \
	VPXOR     Y9, from, to            \
	VPMULLD   Y15, to, to             \
more:                                 \
	VPSRLD    $8, Y8, Y8              \
	VPTEST    Y8, Y8                  \
	JZ        done                    \
	VPSLLD    $24, Y8, Y9             \
	VPSRAD    $24, Y9, Y10            \
	VPXOR     Y10, to, Y10            \
	VPMULLD   Y15, Y10, Y10           \
	VBLENDVPS Y9, Y10, to, to         \ // a continuation byte has its high bit set
	JMP       more                    \
done:

// BUCKET replaces hashes by features, as toBuckets does.
#define BUCKET(y) \
	VPSRLQ   $32, y, Y9          \
	VPMULUDQ Y13, y, Y8          \ // even lanes
	VPMULUDQ Y13, Y9, Y9         \ // odd lanes
	VPSRLQ   $32, Y8, Y8         \
	VPBLENDD $0xaa, Y9, Y8, Y8   \ // quotients
	VPMULLD  Y14, Y8, Y8         \
	VPSUBD   Y8, y, y            \
	VPSUBD   Y14, y, Y8          \
	VPMINUD  Y8, y, y            \
	VPADDD   words-32(SP), y, y

// TRANSPOSE turns four vectors of n-grams by length into four of two characters each, in order.
#define TRANSPOSE(a, b, c, d) \
	VPUNPCKLDQ  b, a, Y8           \
	VPUNPCKHDQ  b, a, Y9           \
	VPUNPCKLDQ  d, c, Y10          \
	VPUNPCKHDQ  d, c, Y11          \
	VPUNPCKLQDQ Y10, Y8, c         \
	VPUNPCKHQDQ Y10, Y8, d         \
	VPUNPCKLQDQ Y11, Y9, Y8        \
	VPUNPCKHQDQ Y11, Y9, Y9        \
	VPERM2I128  $0x20, d, c, a     \
	VPERM2I128  $0x31, d, c, c     \
	VPERM2I128  $0x20, Y9, Y8, b   \
	VPERM2I128  $0x31, Y9, Y8, d

// STORE keeps the lanes of y that are features. The others are negative.
#define STORE(y) \
	VMOVMSKPS y, AX     \
	XORL      $0xff, AX \
	COMPRESS(y, Y8)

// func hashNgrams(features, chars []uint32, singles, base, buckets, reciprocal uint32) int
TEXT ·hashNgrams(SB), NOSPLIT, $160-72
	MOVQ    features_base+0(FP), DI
	MOVQ    chars_base+24(FP), SI
	MOVQ    chars_len+32(FP), CX
	LEAQ    ·compressions(SB), R11
	SPLAT(base+52(FP), X0, Y0)
	VMOVDQU Y0, words-32(SP)
	SPLAT($0x811c9dc5, X0, Y0)
	VMOVDQU Y0, basis-64(SP)
	SPLAT($0x3c, X0, Y0)
	VMOVDQU Y0, open-96(SP)
	SPLAT($0x3e, X0, Y0)
	VMOVDQU Y0, close-128(SP)
	SPLAT(singles+48(FP), X0, Y0)
	VPCMPEQD Y1, Y1, Y1
	VPXOR   Y1, Y0, Y0
	VMOVDQU Y0, plural-160(SP)
	SPLAT($16777619, X15, Y15)
	SPLAT(buckets+56(FP), X14, Y14)
	SPLAT(reciprocal+60(FP), X13, Y13)
	VPXOR   Y12, Y12, Y12

eight:
	// Y0 to Y3 get the n-grams of 1 to 4 characters, and Y4 to Y7 say where their last is a space.
	VMOVDQU basis-64(SP), Y11
	EXTEND(0, open-96(SP), Y11, Y0, Y4, more1, done1)
	EXTEND(4, close-128(SP), Y0, Y1, Y5, more2, done2)
	EXTEND(8, close-128(SP), Y1, Y2, Y6, more3, done3)
	EXTEND(12, close-128(SP), Y2, Y3, Y7, more4, done4)
	BUCKET(Y0)
	BUCKET(Y1)
	BUCKET(Y2)
	BUCKET(Y3)

	// An n-gram is void if it has a space inside, or is two spaces.
	VPAND Y4, Y5, Y8
	VPOR  Y8, Y1, Y1
	VPOR  Y5, Y2, Y2
	VPOR  Y5, Y3, Y3
	VPOR  Y6, Y3, Y3

	// A space alone gives its word's feature: its entry less one, which is negative for none.
	VPOR      plural-160(SP), Y0, Y0
	VMOVDQU   (SI), Y8
	VPSRLD    $8, Y8, Y8
	VPADDD    Y4, Y8, Y8
	VPBLENDVB Y4, Y8, Y0, Y0

	TRANSPOSE(Y0, Y1, Y2, Y3)
	STORE(Y0)
	STORE(Y1)
	STORE(Y2)
	STORE(Y3)
	ADDQ $32, SI
	SUBQ $8, CX
	JG   eight

	SUBQ features_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+64(FP)
	VZEROUPPER
	RET
