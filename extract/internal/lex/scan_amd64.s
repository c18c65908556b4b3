//go:build !purego

#include "textflag.h"

// The bytes that are looked for, four of each for VPBROADCASTD.
DATA marks<>+0(SB)/4, $"<<<<"
DATA marks<>+4(SB)/4, $">>>>"
DATA marks<>+8(SB)/4, $"    "
DATA marks<>+12(SB)/4, $"////"
DATA marks<>+16(SB)/4, $"!!!!"
DATA marks<>+20(SB)/4, $"===="
DATA marks<>+24(SB)/4, $0x22222222
GLOBL marks<>(SB), RODATA|NOPTR, $28

#define OPENER marks<>+0(SB)
#define CLOSER marks<>+4(SB)
#define SPACE marks<>+8(SB)
#define SLASH marks<>+12(SB)
#define BANG marks<>+16(SB)
#define EQUALS marks<>+20(SB)
#define QUOTE marks<>+24(SB)

// MASK gathers the results in Y2 and Y3 into the 64 bits of a register.
#define MASK(to) \
	VPMOVMSKB Y2, to \
	VPMOVMSKB Y3, DX \
	SHLQ      $32, DX \
	ORQ       DX, to

// MATCH sets a bit for each byte of Y0 and Y1 that equals those of a vector.
#define MATCH(vector, to) \
	VPCMPEQB vector, Y0, Y2 \
	VPCMPEQB vector, Y1, Y3 \
	MASK(to)

// func scanTextAVX2(src []byte, i int) (ink, end int)
TEXT ·scanTextAVX2(SB), NOSPLIT, $0-48
	MOVQ         src_base+0(FP), SI
	MOVQ         src_len+8(FP), DI
	MOVQ         i+24(FP), CX
	SUBQ         $64, DI
	VPBROADCASTD OPENER, Y4
	VPBROADCASTD BANG, Y5

blank:
	CMPQ     CX, DI
	JGT      unknown
	VMOVDQU  (SI)(CX*1), Y0
	VMOVDQU  32(SI)(CX*1), Y1
	VPMAXUB  Y5, Y0, Y2
	VPMAXUB  Y5, Y1, Y3
	VPCMPEQB Y2, Y0, Y2
	VPCMPEQB Y3, Y1, Y3
	MASK(AX)
	TZCNTQ   AX, AX
	JCC      inked
	ADDQ     $64, CX
	JMP      blank

inked:
	ADDQ CX, AX
	MOVQ AX, ink+32(FP)

text:
	MATCH(Y4, AX)
	TZCNTQ  AX, AX
	JCC     found
	ADDQ    $64, CX
	CMPQ    CX, DI
	JGT     unknown
	VMOVDQU (SI)(CX*1), Y0
	VMOVDQU 32(SI)(CX*1), Y1
	JMP     text

found:
	ADDQ CX, AX
	MOVQ AX, end+40(FP)
	VZEROUPPER
	RET

unknown:
	MOVQ $-1, end+40(FP)
	VZEROUPPER
	RET

// func scanRawAVX2(src []byte, i int) int
TEXT ·scanRawAVX2(SB), NOSPLIT, $0-40
	MOVQ         src_base+0(FP), SI
	MOVQ         src_len+8(FP), DI
	MOVQ         i+24(FP), CX
	SUBQ         $65, DI
	VPBROADCASTD OPENER, Y4
	VPBROADCASTD SLASH, Y5
	VPBROADCASTD BANG, Y6

block:
	CMPQ     CX, DI
	JGT      unknown
	VPCMPEQB (SI)(CX*1), Y4, Y0
	VPCMPEQB 32(SI)(CX*1), Y4, Y1
	VPOR     Y0, Y1, Y2
	VPTEST   Y2, Y2
	JZ       next

	// Some byte is "<". Look at the bytes that follow.
	VPCMPEQB 1(SI)(CX*1), Y5, Y2
	VPCMPEQB 1(SI)(CX*1), Y6, Y7
	VPOR     Y7, Y2, Y2
	VPAND    Y0, Y2, Y2
	VPCMPEQB 33(SI)(CX*1), Y5, Y3
	VPCMPEQB 33(SI)(CX*1), Y6, Y7
	VPOR     Y7, Y3, Y3
	VPAND    Y1, Y3, Y3
	MASK(AX)
	TZCNTQ   AX, AX
	JCC      found

next:
	ADDQ $64, CX
	JMP  block

found:
	ADDQ CX, AX
	MOVQ AX, ret+32(FP)
	VZEROUPPER
	RET

unknown:
	MOVQ $-1, ret+32(FP)
	VZEROUPPER
	RET

// func scanAttributesAVX2(src []byte, i int) int
//
// Each block of 64 bytes becomes masks with a bit for each byte. Multiplying the
// mask of quotes by all ones, without carries, sets the bits from each opening
// quote up to its closing one. The first ">" outside those ends the tag.
TEXT ·scanAttributesAVX2(SB), NOSPLIT, $0-40
	MOVQ         src_base+0(FP), SI
	MOVQ         src_len+8(FP), DI
	MOVQ         i+24(FP), CX
	SUBQ         $64, DI
	VPBROADCASTD QUOTE, Y4
	VPBROADCASTD EQUALS, Y5
	VPBROADCASTD CLOSER, Y6
	VPBROADCASTD SLASH, Y7
	VPBROADCASTD SPACE, Y8
	VPCMPEQB     X9, X9, X9

	// What the last block ended in: a value (all ones), "=" (1), a name (1).
	XORL R13, R13
	XORL R12, R12
	XORL R11, R11

block:
	CMPQ    CX, DI
	JGT     unknown
	VMOVDQU (SI)(CX*1), Y0
	VMOVDQU 32(SI)(CX*1), Y1

	// AX: quotes. BX: in a value, with its opening quote. R8: outside values and quotes.
	MATCH(Y4, AX)
	VMOVQ      AX, X2
	VPCLMULQDQ $0, X9, X2, X2
	VMOVQ      X2, BX
	XORQ       R13, BX
	MOVQ       BX, R13
	SARQ       $63, R13
	MOVQ       AX, R8
	ORQ        BX, R8
	NOTQ       R8

	// R9: equals signs. AX: faults, where one and an opening quote do not come together.
	MATCH(Y5, R9)
	ANDQ R8, R9
	ANDQ BX, AX
	LEAQ (R12)(R9*2), DX
	XORQ DX, AX
	MOVQ R9, R12
	SHRQ $63, R12

	// R10: bytes of names. An equals sign that follows none is a fault too.
	VPMINUB  Y8, Y0, Y2
	VPMINUB  Y8, Y1, Y3
	VPCMPEQB Y2, Y0, Y2
	VPCMPEQB Y3, Y1, Y3
	VPCMPEQB Y7, Y0, Y10
	VPCMPEQB Y7, Y1, Y11
	VPOR     Y10, Y2, Y2
	VPOR     Y11, Y3, Y3
	MASK(R10)
	ORQ      R9, R10
	ANDNQ    R8, R10, R10
	LEAQ     (R11)(R10*2), DX
	ANDNQ    R9, DX, DX
	ORQ      DX, AX
	MOVQ     R10, R11
	SHRQ     $63, R11

	// BX: ends of the tag. Only the faults up to the first count.
	MATCH(Y6, BX)
	ANDQ    R8, BX
	BLSMSKQ BX, DX
	TESTQ   DX, AX
	JNZ     unknown
	TZCNTQ  BX, BX
	JCC     found
	ADDQ    $64, CX
	JMP     block

found:
	ADDQ CX, BX
	MOVQ BX, ret+32(FP)
	VZEROUPPER
	RET

unknown:
	MOVQ $-1, ret+32(FP)
	VZEROUPPER
	RET
