//go:build !purego

#include "textflag.h"

#define OFFER(factors, least) \
	VPMULLD Y8, factors, Y9 \
	VPMINUD Y9, least, least

#define STORE(least, offset) \
	VPSRLD  $1, least, least \
	VPOR    Y10, least, least \
	VPMINUD offset(DI), least, least \
	VMOVDQU least, offset(DI)

// func sweepAVX2(registers, factors []uint32, shingles []uint64)
TEXT ·sweepAVX2(SB), NOSPLIT, $0-72
	MOVQ     registers_base+0(FP), DI
	MOVQ     registers_len+8(FP), CX
	MOVQ     factors_base+24(FP), SI
	MOVQ     shingles_base+48(FP), R8
	MOVQ     shingles_len+56(FP), R9
	LEAQ     (R8)(R9*8), R9
	VPCMPEQD Y11, Y11, Y11
	VPSLLD   $31, Y11, Y10

lanes:
	SUBQ    $32, CX
	JLT     done
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VMOVDQU 64(SI), Y2
	VMOVDQU 96(SI), Y3
	VMOVDQU Y11, Y4
	VMOVDQU Y11, Y5
	VMOVDQU Y11, Y6
	VMOVDQU Y11, Y7
	MOVQ    R8, AX
	PCALIGN $32

shingle:
	VPBROADCASTQ (AX), Y8 // the halves fall in even and odd lanes
	OFFER(Y0, Y4)
	OFFER(Y1, Y5)
	OFFER(Y2, Y6)
	OFFER(Y3, Y7)
	ADDQ         $8, AX
	CMPQ         AX, R9
	JCS          shingle

	STORE(Y4, 0)
	STORE(Y5, 32)
	STORE(Y6, 64)
	STORE(Y7, 96)
	ADDQ $128, SI
	ADDQ $128, DI
	JMP  lanes

done:
	VZEROUPPER
	RET
