#include "textflag.h"

// func addBlockAVX2(sum *[16]float32, matrix []float32, stride int, rows []uint32)
TEXT ·addBlockAVX2(SB), NOSPLIT, $0-64
	MOVQ    sum+0(FP), DI
	MOVQ    matrix_base+8(FP), BX
	MOVQ    stride+32(FP), DX
	MOVQ    rows_base+40(FP), SI
	MOVQ    rows_len+48(FP), CX
	VMOVUPS (DI), Y0
	VMOVUPS 32(DI), Y1

row:
	// The sums wait for each other, which keeps the processor from looking far ahead.
	CMPQ       CX, $24
	JBE        add
	MOVL       96(SI), AX
	IMULQ      DX, AX
	PREFETCHT0 (BX)(AX*4)

add:
	MOVL   (SI), AX
	IMULQ  DX, AX
	VADDPS (BX)(AX*4), Y0, Y0
	VADDPS 32(BX)(AX*4), Y1, Y1
	ADDQ   $4, SI
	DECQ   CX
	JNZ    row

	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	VZEROUPPER
	RET

// func ranksBMI2(features []uint32, groups []group) int
TEXT ·ranksBMI2(SB), NOSPLIT, $0-56
	MOVQ features_base+0(FP), SI
	MOVQ features_len+8(FP), CX
	MOVQ groups_base+24(FP), R8
	LEAQ (SI)(CX*4), R9
	NEGQ CX
	XORL DI, DI

feature:
	MOVL    (R9)(CX*4), AX
	MOVL    AX, BX
	SHRL    $5, BX
	SHLXL   AX, (R8)(BX*8), DX // this feature's bit on top, and below it those of the later ones
	POPCNTL DX, R10
	MOVL    4(R8)(BX*8), R11
	SUBL    R10, R11
	MOVL    R11, (SI)(DI*4)
	SHRL    $31, DX
	ADDQ    DX, DI
	INCQ    CX
	JNZ     feature

	MOVQ DI, ret+48(FP)
	RET

// func addToRowsAVX2(matrix []float32, rows []uint32, scales, vector []float32)
TEXT ·addToRowsAVX2(SB), NOSPLIT, $0-96
	MOVQ matrix_base+0(FP), BX
	MOVQ rows_base+24(FP), SI
	MOVQ rows_len+32(FP), CX
	MOVQ scales_base+48(FP), R8
	MOVQ vector_base+72(FP), R9
	MOVQ vector_len+80(FP), DX
	SHLQ $2, DX                 // bytes in a row

row:
	MOVL         (SI), AX
	IMULQ        DX, AX
	ADDQ         BX, AX
	VBROADCASTSS (R8), Y2
	XORL         DI, DI

block:
	VMULPS  (R9)(DI*1), Y2, Y0
	VMULPS  32(R9)(DI*1), Y2, Y1
	VADDPS  (AX)(DI*1), Y0, Y0
	VADDPS  32(AX)(DI*1), Y1, Y1
	VMOVUPS Y0, (AX)(DI*1)
	VMOVUPS Y1, 32(AX)(DI*1)
	ADDQ    $64, DI
	CMPQ    DI, DX
	JB      block

	ADDQ $4, SI
	ADDQ $4, R8
	DECQ CX
	JNZ  row

	VZEROUPPER
	RET
