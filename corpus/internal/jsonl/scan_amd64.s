//go:build !purego

#include "textflag.h"

DATA marks<>+0(SB)/4, $0x02020202
DATA marks<>+4(SB)/4, $0x20202020
DATA marks<>+8(SB)/4, $0x5c5c5c5c
GLOBL marks<>(SB), RODATA|NOPTR, $12

// FIND sets a bit of AX for each of 32 bytes that JSON escapes. Flipping bit 1
// moves the quote to just above the control characters.
#define FIND \
	VMOVDQU   (SI)(CX*1), Y3; \
	VPXOR     Y0, Y3, Y4;     \
	VPMINUB   Y1, Y4, Y5;     \
	VPCMPEQB  Y4, Y5, Y4;     \
	VPCMPEQB  Y2, Y3, Y3;     \
	VPOR      Y3, Y4, Y3;     \
	VPMOVMSKB Y3, AX

// func plainRunAVX2(s []byte) int
TEXT ·plainRunAVX2(SB), NOSPLIT, $0-32
	MOVQ         s_base+0(FP), SI
	MOVQ         s_len+8(FP), DX
	SUBQ         $32, DX
	VPBROADCASTD marks<>+0(SB), Y0
	VPBROADCASTD marks<>+4(SB), Y1
	VPBROADCASTD marks<>+8(SB), Y2
	XORL         CX, CX

loop:
	FIND
	TESTL AX, AX
	JNZ   found
	ADDQ  $32, CX
	CMPQ  CX, DX
	JB    loop

	// The last 32 bytes overlap those before. A bit past them stands for the end.
	MOVQ DX, CX
	FIND
	BTSQ $32, AX

found:
	BSFQ AX, AX
	ADDQ CX, AX
	MOVQ AX, ret+24(FP)
	VZEROUPPER
	RET
