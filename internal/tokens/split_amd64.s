//go:build !purego

#include "textflag.h"

#define SPLAT(value, X, Y) \
	MOVL         $(value), AX \
	VMOVD        AX, X \
	VPBROADCASTB X, Y

// HALF lowers the case of 32 bytes, and marks those that are in a word.
#define HALF(offset, mask) \
	VMOVDQU   offset(DI)(SI*1), Y0 \
	VPADDB    Y0, Y4, Y1 \
	VPCMPGTB  Y1, Y5, Y1 \
	VPAND     Y1, Y6, Y1 \
	VPOR      Y1, Y0, Y1 \
	VMOVDQU   Y1, offset(DI)(SI*1) \
	VPMAXUB   Y0, Y7, Y1 \
	VPCMPEQB  Y0, Y1, Y1 \
	VPMOVMSKB Y1, mask

// EDGE moves the lowest bit of BX to the list. If there is none, it writes
// rubbish past the list's end, which is cheaper than to find out.
#define EDGE(i) \
	TZCNTQ BX, AX \
	BLSRQ  BX, BX \
	ADDL   SI, AX \
	MOVW   AX, (2*i)(DX)

// func splitAVX2(text *byte, size int, words *bpe.Word) int
TEXT ·splitAVX2(SB), NOSPLIT, $0-32
	MOVQ text+0(FP), DI
	MOVQ words+16(FP), R10
	SPLAT(0x80-0x41, X4, Y4) // moves A to the least signed byte
	SPLAT(0x80+26, X5, Y5)
	SPLAT(0x20, X6, Y6)
	SPLAT(0x21, X7, Y7)
	XORL SI, SI // offset of the block
	XORL R8, R8 // whether the byte before it is in a word
	XORL CX, CX // edges so far

block:
	HALF(0, AX)
	HALF(32, BX)
	SHLQ    $32, BX
	ORQ     BX, AX
	LEAQ    (R8)(AX*2), BX
	XORQ    AX, BX
	SHRQ    $63, AX
	MOVQ    AX, R8
	LEAQ    (R10)(CX*2), DX
	POPCNTQ BX, AX
	ADDQ    AX, CX

edges:
	EDGE(0); EDGE(1); EDGE(2); EDGE(3); EDGE(4); EDGE(5); EDGE(6)
	EDGE(7); EDGE(8); EDGE(9); EDGE(10); EDGE(11); EDGE(12); EDGE(13)
	ADDQ  $28, DX
	TESTQ BX, BX
	JNE   edges

	ADDQ $64, SI
	CMPQ SI, size+8(FP)
	JLE  block
	VZEROUPPER

	SHRQ $1, CX
	MOVQ CX, ret+24(FP)
	JEQ  done
	LEAQ ·asciiPunctuation(SB), R9

trim:
	MOVWLZX -2(R10)(CX*4), BX
	MOVBLZX -1(DI)(BX*1), DX
	MOVBLZX (R9)(DX*1), DX
	SUBL    DX, BX
	MOVW    BX, -2(R10)(CX*4)
	DECQ    CX
	JNE     trim

done:
	RET
