//go:build !purego

#include "textflag.h"

#define SPLAT(value, into) \
	MOVL         $(value), AX; \
	VMOVD        AX, into;     \
	VPBROADCASTB into, into

// func foldASCIIAVX2(dst []byte, text string, setBits *[256][8]byte) (written, read int)
TEXT ·foldASCIIAVX2(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ text_base+24(FP), SI
	MOVQ text_len+32(FP), CX
	MOVQ setBits+40(FP), R10

	// Adding moves a range to the lowest signed bytes, where one comparison finds it.
	SPLAT(0x20, X8)
	SPLAT(128-0x61, X9)  // a
	SPLAT(128+26, X10)
	SPLAT(128-0x30, X11) // 0
	SPLAT(128+10, X12)
	XORQ AX, AX // read
	XORQ BX, BX // written

block:
	SUBQ      $16, CX
	JLT       done
	VMOVDQU   (SI)(AX*1), X0
	VPMOVMSKB X0, R8         // the bytes above ASCII
	VPOR      X8, X0, X1     // in lower case
	VPADDB    X9, X1, X2
	VPCMPGTB  X2, X10, X2
	VPADDB    X11, X0, X3
	VPCMPGTB  X3, X12, X3
	VPOR      X2, X3, X2
	VPMOVMSKB X2, R9         // the letters and digits
	LEAL      -1(R8), DX
	XORL      R8, DX
	ANDL      DX, R9         // but none after a byte above ASCII

	MOVBLZX R9, DX
	VMOVQ   (R10)(DX*8), X2
	VPSHUFB X2, X1, X2
	VMOVQ   X2, (DI)(BX*1)
	POPCNTL DX, DX
	ADDQ    DX, BX

	SHRL    $8, R9
	VPSRLDQ $8, X1, X1
	VMOVQ   (R10)(R9*8), X2
	VPSHUFB X2, X1, X2
	VMOVQ   X2, (DI)(BX*1)
	POPCNTL R9, R9
	ADDQ    R9, BX

	BSFL R8, R8
	JNZ  last
	ADDQ $16, AX
	JMP  block

last:
	ADDQ R8, AX

done:
	MOVQ BX, written+48(FP)
	MOVQ AX, read+56(FP)
	RET
