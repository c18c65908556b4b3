//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// SPLAT defines 16 copies of a byte.
#define SPLAT(name, b) \
	DATA  name<>+0(SB)/8, $((b)*0x0101010101010101); \
	DATA  name<>+8(SB)/8, $((b)*0x0101010101010101); \
	GLOBL name<>(SB), RODATA|NOPTR, $16

// Characters, and the counts of those after the first of a range.
SPLAT(space, 0x20)
SPLAT(tab, 0x09)
SPLAT(lowerA, 0x61)
SPLAT(upperA, 0x41)
SPLAT(zero, 0x30)
SPLAT(dot, 0x2e)
SPLAT(slash, 0x2f)
SPLAT(comma, 0x2c)
SPLAT(colon, 0x3a)
SPLAT(quote, 0x27)
SPLAT(at, 0x40)
SPLAT(underscore, 0x5f)
SPLAT(span4, 4)
SPLAT(span9, 9)
SPLAT(span25, 25)

// RANGE sets X1 to 0xff where a byte of X0 is from first to first+span.
#define RANGE(first, span) \
	MOVO    X0, X1; \
	PSUBB   first<>(SB), X1; \
	PSUBUSB span<>(SB), X1; \
	PCMPEQB X3, X1

// ALSO sets X1 to 0xff also where a byte of X0 is char.
#define ALSO(char) \
	MOVO    X0, X2; \
	PCMPEQB char<>(SB), X2; \
	POR     X2, X1

// STORE puts the top bits of x in the current quarter of a field.
#define STORE(x, field) \
	PMOVMSKB x, AX; \
	MOVW     AX, field(DI)(CX*2)

// func classify(b *block, text string)
TEXT ·classify(SB), NOSPLIT, $0-24
	MOVQ b+0(FP), DI
	MOVQ text_base+8(FP), SI
	PXOR X3, X3
	XORL CX, CX

quarter:
	MOVOU (SI), X0
	STORE(X0, block_others)

	RANGE(upperA, span25)
	STORE(X1, block_capitals)
	MOVO X1, X4
	RANGE(lowerA, span25)
	POR  X4, X1
	STORE(X1, block_letters)

	RANGE(zero, span9)
	STORE(X1, block_digits)

	RANGE(tab, span4)
	ALSO(space)
	STORE(X1, block_spaces)

	PXOR X1, X1
	ALSO(dot)
	STORE(X1, block_dots)
	ALSO(slash)
	ALSO(comma)
	ALSO(colon)
	ALSO(quote)
	ALSO(at)
	ALSO(underscore)
	STORE(X1, block_joiners)

	ADDQ $16, SI
	INCL CX
	CMPL CX, $4
	JB   quarter
	RET
