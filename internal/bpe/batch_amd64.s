//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// WORD_END moves the lowest bit of BX to the end of a word and the start of the next.
// If there is none, it writes rubbish past the last word, which is cheaper than to find out.
#define WORD_END(i) \
	TZCNTQ BX, AX; \
	BLSRQ  BX, BX; \
	IMUL3L $0x10001, AX, AX; \
	ADDL   R8, AX; \
	MOVL   AX, (Word_End+4*i)(DX)

// func listWordsBMI(b *Batch, masks []uint64) int
TEXT ·listWordsBMI(SB), NOSPLIT, $0-40
	MOVQ b+0(FP), DI
	MOVQ masks_base+8(FP), SI
	MOVQ masks_len+16(FP), R9
	MOVL $0x10001, R8 // the end of the block's first byte, in both halves
	XORL CX, CX       // words so far

block:
	MOVQ    (SI), BX
	LEAQ    Batch_Words(DI)(CX*4), DX
	POPCNTQ BX, AX
	ADDQ    AX, CX

words:
	WORD_END(0); WORD_END(1); WORD_END(2); WORD_END(3); WORD_END(4); WORD_END(5); WORD_END(6); WORD_END(7); WORD_END(8)
	WORD_END(9); WORD_END(10); WORD_END(11); WORD_END(12); WORD_END(13); WORD_END(14); WORD_END(15); WORD_END(16); WORD_END(17)
	ADDQ  $(4*18), DX
	TESTQ BX, BX
	JNE   words

	ADDL $(const_blockBytes*0x10001), R8
	ADDQ $8, SI
	DECQ R9
	JNE  block
	MOVQ CX, ret+32(FP)
	RET

// func prepareAVX2(t *shortTable, b *Batch, words int)
TEXT ·prepareAVX2(SB), NOSPLIT, $0-24
	MOVQ  t+0(FP), R8
	MOVQ  b+8(FP), DI
	MOVQ  words+16(FP), CX
	TESTQ CX, CX
	JEQ   done
	LEAQ  ·keyMasks(SB), R10
	MOVQ  $const_mixLo, R11
	MOVQ  $const_mixHi, R12
	MOVL  $(const_shortWord+1), R13
	LEAQ  Batch_keys(DI), R9
	XORL  SI, SI

word:
	MOVWLZX    (Batch_Words+Word_Start)(DI)(SI*4), AX
	MOVWLZX    (Batch_Words+Word_End)(DI)(SI*4), BX
	SUBL       AX, BX
	CMPL       BX, R13
	CMOVLHI    R13, BX
	SHLL       $4, BX
	MOVQ       Batch_Text(DI)(AX*1), DX
	MOVQ       (Batch_Text+8)(DI)(AX*1), AX
	ANDQ       (R10)(BX*1), DX
	ANDQ       8(R10)(BX*1), AX
	SHLQ       $52, BX // the length, in the last byte
	ORQ        BX, AX
	MOVQ       DX, (R9)
	MOVQ       AX, 8(R9)
	IMULQ      R11, DX
	IMULQ      R12, AX
	ADDQ       DX, AX
	SHRQ       $(64-const_shortBits), AX
	MOVL       AX, Batch_sets(DI)(SI*4)
	SHLL       $6, AX
	PREFETCHT0 (R8)(AX*1)
	ADDQ       $16, R9
	INCL       SI
	CMPL       SI, CX
	JCS        word

done:
	RET

// func copyHitsAVX2(t *shortTable, p *packing, out unsafe.Pointer, b *Batch, from, to int) (next, count int)
TEXT ·copyHitsAVX2(SB), NOSPLIT, $0-64
	MOVQ    t+0(FP), R8
	MOVQ    p+8(FP), AX
	VMOVDQU packing_shuffle(AX), Y2
	TZCNTQ  packing_tokenSize(AX), R10
	MOVQ    out+16(FP), DX
	MOVQ    b+24(FP), DI
	MOVQ    from+32(FP), SI
	MOVQ    to+40(FP), CX
	MOVQ    SI, R9
	SHLQ    $4, R9
	LEAQ    Batch_keys(DI)(R9*1), R9
	MOVL    Batch_sets(DI)(SI*4), AX
	SHLL    $6, AX
	MOVBLZX shortEntry_count(R8)(AX*1), BX

word:
	VMOVDQU        (R9), X0
	VPXOR          shortEntry_key(R8)(AX*1), X0, X0
	VPTEST         X0, X0
	JNE            done
	CMPL           BX, $const_manyTokens
	JEQ            done
	VBROADCASTI128 shortEntry_tokens(R8)(AX*1), Y0
	VPSHUFB        Y2, Y0, Y0
	SHLXL          R10, BX, R11
	INCQ           SI

	// The next count is read before this store, which it might otherwise wait for.
	MOVL    Batch_sets(DI)(SI*4), AX
	SHLL    $6, AX
	MOVBLZX shortEntry_count(R8)(AX*1), BX
	VMOVDQU Y0, (DX)
	ADDQ    R11, DX
	ADDQ    $16, R9
	CMPQ    SI, CX
	JLT     word

done:
	VZEROUPPER
	SUBQ  out+16(FP), DX
	SHRXQ R10, DX, DX
	MOVQ  SI, next+48(FP)
	MOVQ  DX, count+56(FP)
	RET
