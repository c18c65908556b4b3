//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// TEST sets each byte of Y0 to -1 if its sample passes test k of the tree at SI, and else to 0.
#define TEST(k) \
	MOVBLZX      (Tree_Features+k)(SI), AX   \
	ANDL         $(const_MaxFeatures-1), AX  \
	SHLL         $5, AX                      \
	VMOVDQU      (DX)(AX*1), Y0              \
	VPBROADCASTB (Tree_Thresholds+k)(SI), Y1 \
	VPCMPGTB     Y1, Y0, Y0

// DESCEND appends the answer to test k to the leaf numbers in Y2.
#define DESCEND(k) \
	TEST(k)           \
	VPADDB Y2, Y2, Y2 \
	VPSUBB Y0, Y2, Y2

// func scoreAVX2(e Ensemble, block *Block, scores *Scores)
TEXT ·scoreAVX2(SB), NOSPLIT, $0-40
	MOVQ  e_base+0(FP), SI
	MOVQ  e_len+8(FP), CX
	MOVQ  block+24(FP), DX
	MOVQ  scores+32(FP), DI
	VPXOR Y6, Y6, Y6          // the scores of lanes 0 to 15
	VPXOR Y7, Y7, Y7          // and of 16 to 31
	TESTQ CX, CX
	JZ    done

tree:
	TEST(3)
	VPABSB Y0, Y2
	DESCEND(2)
	DESCEND(1)
	DESCEND(0)

	// A shuffle looks up 16 leaves. The last test picks between two shuffles.
	VBROADCASTI128 Tree_Leaves(SI), Y3
	VBROADCASTI128 (Tree_Leaves+16)(SI), Y4
	VPSHUFB        Y2, Y3, Y3
	VPSHUFB        Y2, Y4, Y4
	TEST(4)
	VPBLENDVB      Y0, Y4, Y3, Y3

	VEXTRACTI128 $1, Y3, X4
	VPMOVSXBW    X3, Y3
	VPMOVSXBW    X4, Y4
	VPADDW       Y3, Y6, Y6
	VPADDW       Y4, Y7, Y7
	ADDQ         $Tree__size, SI
	DECQ         CX
	JNZ          tree

done:
	VMOVDQU Y6, (DI)
	VMOVDQU Y7, 32(DI)
	VZEROUPPER
	RET
