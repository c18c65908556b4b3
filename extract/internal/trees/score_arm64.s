//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// DESCEND appends the answer to test k of the tree at R0 to the leaf numbers in
// V4 and V5. The answer is the sign of the threshold less the value.
#define DESCEND(k) \
	MOVBU (Tree_Features+k)(R0), R4      \
	AND   $(const_MaxFeatures-1), R4     \
	ADD   R4<<5, R2, R4                  \
	VLD1  (R4), [V0.B16, V1.B16]         \
	ADD   $(Tree_Thresholds+k), R0, R5   \
	VLD1R (R5), [V2.B16]                 \
	VSUB  V0.B16, V2.B16, V0.B16         \
	VSUB  V1.B16, V2.B16, V1.B16         \
	VADD  V4.B16, V4.B16, V4.B16         \
	VADD  V5.B16, V5.B16, V5.B16         \
	VUSRA $7, V0.B16, V4.B16             \
	VUSRA $7, V1.B16, V5.B16

// func score(e Ensemble, block *Block, scores *Scores)
//
// Go's assembler widens only unsigned bytes, so each leaf is added with 128
// more, and the scores start lower by as much.
TEXT ·score(SB), NOSPLIT, $0-40
	MOVD  e_base+0(FP), R0
	MOVD  e_len+8(FP), R1
	MOVD  block+24(FP), R2
	MOVD  scores+32(FP), R3
	NEG   R1<<7, R4
	VDUP  R4, V16.H8
	VDUP  R4, V17.H8
	VDUP  R4, V18.H8
	VDUP  R4, V19.H8
	VMOVI $128, V20.B16
	CBZ   R1, done

tree:
	VMOVI $0, V4.B16
	VMOVI $0, V5.B16
	DESCEND(4)
	DESCEND(3)
	DESCEND(2)
	DESCEND(1)
	DESCEND(0)

	ADD     $Tree_Leaves, R0, R5
	VLD1    (R5), [V6.B16, V7.B16]
	VTBL    V4.B16, [V6.B16, V7.B16], V4.B16
	VTBL    V5.B16, [V6.B16, V7.B16], V5.B16
	VEOR    V20.B16, V4.B16, V4.B16
	VEOR    V20.B16, V5.B16, V5.B16
	VUADDW  V4.B8, V16.H8, V16.H8
	VUADDW2 V4.B16, V17.H8, V17.H8
	VUADDW  V5.B8, V18.H8, V18.H8
	VUADDW2 V5.B16, V19.H8, V19.H8
	ADD     $Tree__size, R0
	SUB     $1, R1
	CBNZ    R1, tree

done:
	VST1 [V16.H8, V17.H8, V18.H8, V19.H8], (R3)
	RET
