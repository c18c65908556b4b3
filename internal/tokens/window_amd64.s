//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPLAT(value, X, Y) \
	MOVL         $(value), AX \
	VMOVD        AX, X \
	VPBROADCASTB X, Y

// HALF lowers the case of 32 bytes, and marks those that are in a word.
#define HALF(offset, mask) \
	VMOVDQU   (window_lower+offset)(DI)(SI*1), Y0 \
	VPADDB    Y0, Y4, Y1 \
	VPCMPGTB  Y1, Y5, Y1 \
	VPAND     Y1, Y6, Y1 \
	VPOR      Y1, Y0, Y1 \
	VMOVDQU   Y1, (window_lower+offset)(DI)(SI*1) \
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

// func scanAVX2(w *window, size int, cache *shortCache) int
TEXT ·scanAVX2(SB), NOSPLIT, $0-32
	MOVQ w+0(FP), DI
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
	LEAQ    window_edges(DI)(CX*2), DX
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
	MOVQ cache+16(FP), R8
	LEAQ ·asciiPunctuation(SB), R9
	LEAQ ·keyMasks(SB), R10
	MOVQ $const_mixLo, R11
	MOVQ $const_mixHi, R12
	MOVL $(const_shortKey+1), R13
	LEAQ window_keys(DI), R15
	XORL SI, SI // word

word:
	MOVWLZX    window_edges(DI)(SI*4), AX
	MOVWLZX    (window_edges+2)(DI)(SI*4), BX
	MOVBLZX    (window_lower-1)(DI)(BX*1), DX
	MOVBLZX    (R9)(DX*1), DX
	SUBL       DX, BX
	MOVW       BX, (window_edges+2)(DI)(SI*4)
	SUBL       AX, BX
	CMPL       BX, R13
	CMOVLHI    R13, BX
	SHLL       $4, BX
	MOVQ       window_lower(DI)(AX*1), DX
	MOVQ       (window_lower+8)(DI)(AX*1), AX
	ANDQ       (R10)(BX*1), DX
	ANDQ       8(R10)(BX*1), AX
	MOVQ       DX, (R15)
	MOVQ       AX, 8(R15)
	IMULQ      R11, DX
	IMULQ      R12, AX
	ADDQ       DX, AX
	SHRQ       $(64-const_shortBits), AX
	MOVW       AX, window_sets(DI)(SI*2)
	SHLL       $6, AX
	PREFETCHT0 (R8)(AX*1)
	ADDQ       $16, R15
	INCL       SI
	CMPL       SI, CX
	JCS        word

done:
	RET
