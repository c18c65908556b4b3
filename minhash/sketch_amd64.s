//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// AIM turns four shingles into darts: pairs of a register and a value.
#define AIM(offset) \
	VMOVDQU  offset(SI), Y0 \
	VPMULLD  Y1, Y0, Y4 \
	VPMULUDQ Y2, Y4, Y4 \
	VPSRLQ   $32, Y4, Y4 \
	VPSRLD   $(32-const_roundShift), Y0, Y0 \
	VPOR     Y3, Y0, Y0 \
	VPBLENDD $0xaa, Y0, Y4, Y4 \
	VMOVDQU  Y4, offset(R8)

#define HIT(offset) \
	MOVL    offset(R9), AX \
	MOVL    (offset+4)(R9), BX \
	MOVL    (DI)(AX*4), DX \
	CMPL    DX, BX \
	CMOVLCS DX, BX \
	MOVL    BX, (DI)(AX*4)

// func throwAVX2(registers []uint32, shingles []uint64, factor, round uint32)
TEXT ·throwAVX2(SB), 0, $1024-56
	MOVQ         registers_base+0(FP), DI
	VPBROADCASTQ registers_len+8(FP), Y2
	MOVQ         shingles_base+24(FP), SI
	MOVQ         shingles_len+32(FP), CX
	MOVL         factor+48(FP), AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1
	MOVL         round+52(FP), AX
	VMOVD        AX, X3
	VPBROADCASTD X3, Y3

batch:
	// Up to 128 darts wait in the frame, from R9 to R8.
	LEAQ darts-1024(SP), R8
	MOVQ R8, R9
	LEAQ 1024(R8), R10

aim:
	AIM(0)
	AIM(32)
	ADDQ $64, SI
	ADDQ $64, R8
	SUBQ $8, CX
	JEQ  hit
	CMPQ R8, R10
	JCS  aim

hit:
	HIT(0)
	HIT(8)
	HIT(16)
	HIT(24)
	HIT(32)
	HIT(40)
	HIT(48)
	HIT(56)
	ADDQ $64, R9
	CMPQ R9, R8
	JCS  hit

	TESTQ CX, CX
	JNE   batch
	VZEROUPPER
	RET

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
	SUBQ    $const_lanes, CX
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

// func packBitsAVX2(dst []byte, registers, factors []uint32)
TEXT ·packBitsAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ registers_base+24(FP), SI
	MOVQ factors_base+48(FP), DX

pack:
	VMOVDQU   (SI), Y0
	VPMULLD   (DX), Y0, Y0
	VMOVMSKPS Y0, AX
	MOVB      AX, (DI)
	ADDQ      $32, SI
	ADDQ      $32, DX
	INCQ      DI
	DECQ      CX
	JNE       pack
	VZEROUPPER
	RET
