#include "textflag.h"

// func addBlock(sum *[16]float32, matrix []float32, stride int, rows []uint32)
TEXT ·addBlock(SB), NOSPLIT, $0-64
	MOVQ   sum+0(FP), DI
	MOVQ   matrix_base+8(FP), BX
	MOVQ   stride+32(FP), DX
	MOVQ   rows_base+40(FP), SI
	MOVQ   rows_len+48(FP), CX
	MOVUPS (DI), X0
	MOVUPS 16(DI), X1
	MOVUPS 32(DI), X2
	MOVUPS 48(DI), X3

row:
	MOVL   (SI), AX
	IMULQ  DX, AX
	MOVUPS (BX)(AX*4), X4
	MOVUPS 16(BX)(AX*4), X5
	MOVUPS 32(BX)(AX*4), X6
	MOVUPS 48(BX)(AX*4), X7
	ADDPS  X4, X0
	ADDPS  X5, X1
	ADDPS  X6, X2
	ADDPS  X7, X3
	ADDQ   $4, SI
	DECQ   CX
	JNZ    row

	MOVUPS X0, (DI)
	MOVUPS X1, 16(DI)
	MOVUPS X2, 32(DI)
	MOVUPS X3, 48(DI)
	RET
