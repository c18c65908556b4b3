//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The bytes of the text are at places 1 to n. Places 0 and n+1 hold a token
// that merges with nothing. A choice is a rank above its place, as in a part.
//
//	SI      the vocabulary
//	DI      a bit for each place where a token starts
//	(SP)    the token at each place
//	Y0, Y1  the rank at each place from 1: what its token and the next merge into
//	Y2, Y3  the numbers of those places

DATA places<>+0(SB)/8, $0x0004000300020001
DATA places<>+8(SB)/8, $0x0008000700060005
DATA places<>+16(SB)/8, $0x000c000b000a0009
DATA places<>+24(SB)/8, $0x0010000f000e000d
DATA places<>+32(SB)/8, $0x0014001300120011
DATA places<>+40(SB)/8, $0x0018001700160015
DATA places<>+48(SB)/8, $0x001c001b001a0019
DATA places<>+56(SB)/8, $0x0020001f001e001d
GLOBL places<>(SB), RODATA|NOPTR, $64

#define RANKS 80

// MERGED turns a pair of tokens into what they merge into, as vocabulary.merged does.
#define MERGED(pair) \
	MOVL    pair, R10; \
	IMULL   R12, pair; \
	IMULL   R13, R10; \
	RORXL   $16, pair, R11; \
	MOVWLZX R11, R11; \
	SHLL    $16, pair; \
	XORL    vocabulary_merges(SI)(R11*4), pair; \
	RORXL   $16, R10, R11; \
	MOVWLZX R11, R11; \
	SHLL    $16, R10; \
	XORL    (vocabulary_merges+4*65536)(SI)(R11*4), R10; \
	LOWER(R10, pair); \
	LOWER(R14, pair)

#define LOWER(to, r) \
	CMPL    to, r; \
	CMOVLCS to, r

// FORGET sets the rank at a place to none, and leaves the place's lane in two masks.
#define FORGET(place, low, high) \
	VMOVD        place, X4; \
	VPBROADCASTW X4, Y4; \
	VPCMPEQW     Y4, Y2, low; \
	VPCMPEQW     Y4, Y3, high; \
	VPOR         low, Y0, Y0; \
	VPOR         high, Y1, Y1

#define SET(rank, low, high) \
	VMOVD        rank, X4; \
	VPBROADCASTW X4, Y4; \
	VPBLENDVB    low, Y4, Y0, Y0; \
	VPBLENDVB    high, Y4, Y1, Y1

// CHOOSE puts the least choice among the ranks in AX.
#define CHOOSE \
	VPMINUW      Y0, Y1, Y4; \
	VEXTRACTI128 $1, Y4, X5; \
	VPMINUW      X4, X5, X4; \
	VPHMINPOSUW  X4, X4; \
	VMOVD        X4, AX; \
	VPBROADCASTW X4, Y4; \
	VPCMPEQW     Y4, Y0, Y5; \
	VPCMPEQW     Y4, Y1, Y4; \
	VPMOVMSKB    Y5, R10; \
	VPMOVMSKB    Y4, R11; \
	SHLQ         $32, R11; \
	ORQ          R11, R10; \
	TZCNTQ       R10, R10; \
	SHRL         $1, R10; \
	SHLL         $16, AX; \
	LEAL         1(AX)(R10*1), AX

// func mergeAVX2(v *vocabulary, out []uint16, text []byte) int
TEXT ·mergeAVX2(SB), NOSPLIT, $144-64
	MOVQ v+0(FP), SI
	MOVQ text_base+32(FP), DX
	MOVQ text_len+40(FP), CX
	MOVL $const_scramble0, R12
	MOVL $const_scramble1, R13
	MOVL $const_none, R14

	VPCMPEQW Y0, Y0, Y0
	VMOVDQU  Y0, RANKS(SP)
	VMOVDQU  Y0, (RANKS+32)(SP)
	MOVW     R14, (SP)
	MOVW     R14, 2(SP)(CX*2)
	MOVL     $4, DI
	SHLQ     CX, DI
	DECQ     DI
	JMP      token

rank:
	MOVWLZX -1(DX)(CX*1), AX
	MOVWLZX vocabulary_ofBytes(SI)(AX*2), AX
	MOVW    AX, (RANKS-2)(SP)(CX*2)

token:
	MOVBLZX -1(DX)(CX*1), AX
	MOVWLZX vocabulary_ofByte(SI)(AX*2), AX
	MOVW    AX, (SP)(CX*2)
	DECQ    CX
	JNZ     rank

	VMOVDQU RANKS(SP), Y0
	VMOVDQU (RANKS+32)(SP), Y1
	VMOVDQU places<>+0(SB), Y2
	VMOVDQU places<>+32(SB), Y3
	CHOOSE

merge:
	MOVWLZX AX, BX // the place
	SHRL    $16, AX // its new token
	CMPL    AX, R14
	JEQ     done
	MOVW    AX, (SP)(BX*2)

	MOVQ    $-2, R8
	SHLXQ   BX, R8, R8
	ANDQ    DI, R8
	TZCNTQ  R8, DX // the absorbed place
	BTRQ    DX, DI
	BLSRQ   R8, R8
	TZCNTQ  R8, R8
	MOVWLZX (SP)(R8*2), R8
	RORXL   $16, AX, R10
	ORL     R10, R8
	MERGED(R8)

	BZHIQ   BX, DI, CX
	BSRQ    CX, CX // the place before
	MOVWLZX (SP)(CX*2), R9
	SHLL    $16, R9
	ORL     AX, R9
	MERGED(R9)

	// Choose among the other ranks while the two new ones come from memory.
	FORGET(DX, Y6, Y7)
	FORGET(BX, Y6, Y7)
	FORGET(CX, Y8, Y9)
	CHOOSE
	SET(R8, Y6, Y7)
	SET(R9, Y8, Y9)
	SHLL $16, R8
	SHLL $16, R9
	ORL  BX, R8
	ORL  CX, R9
	LOWER(R8, AX)
	LOWER(R9, AX)
	JMP  merge

done:
	MOVQ out_base+8(FP), DX
	MOVQ text_len+40(FP), CX
	SHRQ $1, DI
	BTRQ CX, DI
	XORL BX, BX

write:
	TZCNTQ  DI, AX
	MOVWLZX 2(SP)(AX*2), AX
	MOVW    AX, (DX)(BX*2)
	INCQ    BX
	BLSRQ   DI, DI
	JNZ     write

	MOVQ BX, ret+56(FP)
	VZEROUPPER
	RET
