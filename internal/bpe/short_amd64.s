//go:build !purego

#include "go_asm.h"
#include "textflag.h"

//	SI        the row
//	DI        its live places
//	Y0 to Y3  the choice at each place from 1
//	Y4 to Y7  the numbers of those places
//	R12       the table's factor, R13 its number of buckets, R14 the buckets, R15 the merges

DATA places<>+0(SB)/8, $0x0807060504030201
DATA places<>+8(SB)/8, $0x100f0e0d0c0b0a09
DATA places<>+16(SB)/8, $0x1817161514131211
DATA places<>+24(SB)/8, $0x201f1e1d1c1b1a19
GLOBL places<>(SB), RODATA|NOPTR, $32

// LOWER makes r the lesser of the two.
#define LOWER(other, r) \
	CMPL    other, r; \
	CMOVLCS other, r

// CHOICE turns a pair into what pairTable.guess gives, above the place. It uses AX, R10 and R11.
#define CHOICE(pair, place) \
	IMULQ  R12, pair; \
	SHRQ   $32, pair; \
	IMUL3L $(const_secondFactor-(1<<32)), pair, R11; \
	MOVL   pair, R10; \
	IMULQ  R13, R10; \
	IMULQ  R13, R11; \
	SHRQ   $32, R10; \
	SHRQ   $32, R11; \
	SHLL   $const_rankBits, pair; \
	MOVL   (R14)(R10*8), AX; \
	MOVL   4(R14)(R10*8), R10; \
	XORL   pair, AX; \
	XORL   pair, R10; \
	LOWER(AX, R10); \
	MOVL   (R14)(R11*8), AX; \
	XORL   pair, AX; \
	XORL   4(R14)(R11*8), pair; \
	LOWER(AX, pair); \
	MOVL   $const_noRank, AX; \
	LOWER(AX, R10); \
	LOWER(R10, pair); \
	SHLL   $const_placeBits, pair; \
	ORL    place, pair

// PREFETCH_MERGE starts to load the merge of a choice. It uses R10.
#define PREFETCH_MERGE(choice) \
	MOVL       choice, R10; \
	SHRL       $const_placeBits, R10; \
	PREFETCHT0 (R15)(R10*8)

#define SPLAT(r, X, Y) \
	VMOVD        r, X; \
	VPBROADCASTD X, Y

// LOAD reads eight choices, and sets those past the place Y8 to all ones.
#define LOAD(i, numbers, choices) \
	VPMOVZXBD places<>+(8*i)(SB), numbers; \
	VPCMPGTD  Y8, numbers, choices; \
	VPOR      (shortRow_choices+4+32*i)(SI), choices, choices

// FORGET sets the choices at the places from Y8 to Y9 to all ones.
#define FORGET(numbers, choices) \
	VPMAXUD  numbers, Y8, Y10; \
	VPMINUD  Y10, Y9, Y10; \
	VPCMPEQD numbers, Y10, Y10; \
	VPOR     Y10, choices, choices

// SET puts the choice Y12 at the place Y8, and Y13 at Y11.
#define SET(numbers, choices) \
	VPCMPEQD  numbers, Y8, Y9; \
	VPCMPEQD  numbers, Y11, Y10; \
	VPBLENDVB Y9, Y12, choices, choices; \
	VPBLENDVB Y10, Y13, choices, choices

// LEAST puts the least choice in AX.
#define LEAST \
	VPMINUD      Y0, Y1, Y9; \
	VPMINUD      Y2, Y3, Y10; \
	VPMINUD      Y9, Y10, Y9; \
	VEXTRACTI128 $1, Y9, X10; \
	VPMINUD      X9, X10, X9; \
	VPSHUFD      $0x4e, X9, X10; \
	VPMINUD      X9, X10, X9; \
	VPSHUFD      $0xb1, X9, X10; \
	VPMINUD      X9, X10, X9; \
	VMOVD        X9, AX

// func mergeGuessesAVX2(r *shortRow, pairs *pairTable, n int) uint32
TEXT ·mergeGuessesAVX2(SB), NOSPLIT, $0-28
	MOVQ r+0(FP), SI
	MOVQ pairs+8(FP), AX
	MOVQ pairTable_factor(AX), R12
	MOVQ (pairTable_buckets+8)(AX), R13
	MOVQ pairTable_buckets(AX), R14
	MOVQ pairTable_merges(AX), R15
	MOVQ shortRow_live(SI), DI
	MOVQ n+16(FP), CX
	DECL CX
	SPLAT(CX, X8, Y8)
	LOAD(0, Y4, Y0)
	LOAD(1, Y5, Y1)
	LOAD(2, Y6, Y2)
	LOAD(3, Y7, Y3)
	LEAST
	JMP  test

merge:
	MOVL AX, BX
	ANDL $const_placeMask, BX // the place
	SHRL $const_placeBits, AX
	MOVQ (R15)(AX*8), AX      // the merge

	MOVQ   $-2, R8
	SHLXQ  BX, R8, R8
	ANDQ   DI, R8
	TZCNTQ R8, DX // the absorbed place
	BLSRQ  R8, R8
	TZCNTQ R8, R8
	MOVL   shortRow_tokens(SI)(R8*4), R8
	BZHIQ  BX, DI, CX
	BSRQ   CX, CX // the place before
	MOVL   shortRow_tokens(SI)(CX*4), R9

	MOVL shortRow_tokens(SI)(BX*4), R10
	MOVL shortRow_tokens(SI)(DX*4), R11
	SHLQ $const_tokenBits, R10
	ORQ  R11, R10
	MOVQ AX, R11
	SHRQ $const_tokenBits, R11
	CMPQ R10, R11
	JNE  wrong

	ANDL $const_MaxTokens, AX
	MOVL AX, shortRow_tokens(SI)(BX*4)
	BTRQ DX, DI
	SHLQ $const_tokenBits, R9
	ORQ  AX, R9
	SHLQ $const_tokenBits, AX
	ORQ  AX, R8
	CHOICE(R8, BX)
	CHOICE(R9, CX)
	MOVL $const_noChoice, AX
	TESTL CX, CX
	CMOVLEQ AX, R9 // no guess may stand at the left edge

	// Choose among the others while the two new choices come from memory.
	SPLAT(CX, X8, Y8)
	SPLAT(DX, X9, Y9)
	SPLAT(BX, X11, Y11)
	FORGET(Y4, Y0)
	FORGET(Y5, Y1)
	FORGET(Y6, Y2)
	FORGET(Y7, Y3)
	LEAST
	SPLAT(R9, X12, Y12)
	SPLAT(R8, X13, Y13)
	SET(Y4, Y0)
	SET(Y5, Y1)
	SET(Y6, Y2)
	SET(Y7, Y3)

	PREFETCH_MERGE(R8)
	PREFETCH_MERGE(R9)

	// This is a branch so that the next merge can start before the new choices are known.
	LOWER(R9, R8)
	CMPL R8, AX
	JCC  test
	MOVL R8, AX

test:
	CMPL AX, $const_noChoice
	JCS  merge
	XORL BX, BX

done:
	MOVQ DI, shortRow_live(SI)
	MOVL BX, ret+24(FP)
	VZEROUPPER
	RET

wrong:
	VMOVDQU Y0, (shortRow_choices+4)(SI)
	VMOVDQU Y1, (shortRow_choices+36)(SI)
	VMOVDQU Y2, (shortRow_choices+68)(SI)
	VMOVDQU Y3, (shortRow_choices+100)(SI)
	JMP     done
