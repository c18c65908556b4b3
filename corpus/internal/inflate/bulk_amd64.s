//go:build !purego

#include "textflag.h"
#include "go_asm.h"

#define CODES   BX
#define IN      SI  // the next byte that is not counted in COUNT
#define OUT     DI
#define BITS    R8
#define COUNT   R9  // of the bits in BITS; only its low six bits are meaningful
#define IN_END  R10
#define OUT_END R11
#define START   R12 // of the output
#define ENTRY   DX
#define LENGTH  R13
#define FROM    R14
#define MATCH   R15 // the entry of the match's length

// REFILL brings BITS to 56 or more bits, without a branch.
#define REFILL \
	MOVQ  (IN), AX;      \
	SHLXQ COUNT, AX, AX; \
	ORQ   AX, BITS;      \
	MOVL  COUNT, AX;     \
	NOTL  AX;            \
	SHRL  $3, AX;        \
	ANDL  $7, AX;        \
	ADDQ  AX, IN;        \
	ORL   $56, COUNT

#define LOOK_UP(table, bits) \
	MOVL BITS, AX;             \
	ANDL $((1<<bits)-1), AX;   \
	MOVL table(CODES)(AX*4), ENTRY

// FOLLOW replaces a pointer by the entry of its second table.
#define FOLLOW(table, bits) \
	MOVQ  BITS, AX;      \
	SHRQ  $bits, AX;     \
	MOVL  ENTRY, CX;     \
	SHRL  $8, CX;        \
	ANDL  $15, CX;       \
	BZHIL CX, AX, AX;    \
	SHRL  $16, ENTRY;    \
	ADDL  ENTRY, AX;     \
	MOVL  table(CODES)(AX*4), ENTRY

#define CONSUME \
	SHRXQ ENTRY, BITS, BITS; \
	SUBL  ENTRY, COUNT

// LITERAL stores the literal of ENTRY, and looks up the next symbol.
#define LITERAL \
	CONSUME;             \
	SHRL $16, ENTRY;     \
	MOVB ENTRY, (OUT);   \
	INCQ OUT;            \
	LOOK_UP(tables_literals, const_literalBits)

// VALUE gives the length or distance of ENTRY, which has no flags but isInvalid.
#define VALUE(result) \
	BZHIQ ENTRY, BITS, result; \
	RORXL $8, ENTRY, AX;       \
	SHRXL AX, result, result;  \
	MOVL  ENTRY, AX;           \
	SHRL  $16, AX;             \
	ADDL  AX, result

// func decodeAssembly(codes *tables, out []byte, end int, in []byte, bit int) (newBit, newEnd int)
//
// Each turn starts with BITS full and the next symbol's entry at hand, which was
// looked up before the last copy so that the two overlap.
TEXT ·decodeAssembly(SB), NOSPLIT, $0-88
	MOVQ codes+0(FP), CODES
	MOVQ out_base+8(FP), START
	MOVQ out_len+16(FP), OUT_END
	ADDQ START, OUT_END
	MOVQ end+32(FP), OUT
	ADDQ START, OUT
	MOVQ in_base+40(FP), IN
	MOVQ in_len+48(FP), IN_END
	ADDQ IN, IN_END
	MOVQ bit+64(FP), ENTRY
	MOVQ ENTRY, AX
	SHRQ $3, AX
	ADDQ AX, IN
	ANDL $7, ENTRY
	XORL BITS, BITS
	XORL COUNT, COUNT
	REFILL
	CONSUME
	LOOK_UP(tables_literals, const_literalBits)

refill:
	REFILL
	PCALIGN $32

turn:
	CMPQ  IN, IN_END
	JAE   done
	CMPQ  OUT, OUT_END
	JAE   done
	TESTL $const_isLiteral, ENTRY
	JZ    notLiteral
	LITERAL
	TESTL $const_isLiteral, ENTRY
	JZ    notLiteral
	LITERAL
	TESTL $const_isLiteral, ENTRY
	JZ    notLiteral

lastLiteral:
	LITERAL
	JMP refill

notLiteral:
	// At least 34 bits are left: 20 for a length, and 8 to look up its distance.
	TESTL $(const_isPointer|const_isEnd|const_isInvalid), ENTRY
	JNZ   rare

match:
	VALUE(LENGTH)
	MOVL  ENTRY, MATCH
	CONSUME
	LOOK_UP(tables_distances, const_distanceBits)
	REFILL
	TESTL $const_isPointer, ENTRY
	JNZ   farDistance

distance:
	VALUE(CX)
	MOVQ OUT, FROM
	SUBQ CX, FROM
	CMPQ FROM, START
	JB   badDistance
	CMPL CX, $16
	JB   near
	CONSUME
	LOOK_UP(tables_literals, const_literalBits)
	REFILL
	MOVOU (FROM), X0
	MOVOU X0, (OUT)
	MOVOU 16(FROM), X0
	MOVOU X0, 16(OUT)
	ADDQ  LENGTH, OUT
	CMPL  LENGTH, $32
	JBE   turn

	// The rest of a long match, with LENGTH counting up to 0 at its end.
	ADDQ LENGTH, FROM
	NEGQ LENGTH
	ADDQ $32, LENGTH

long:
	MOVOU (FROM)(LENGTH*1), X0
	MOVOU X0, (OUT)(LENGTH*1)
	MOVOU 16(FROM)(LENGTH*1), X0
	MOVOU X0, 16(OUT)(LENGTH*1)
	ADDQ  $32, LENGTH
	JL    long
	JMP   turn

near:
	// The match overlaps what it writes, so each step gains only the distance.
	TESTL CX, CX
	JZ    badDistance
	CONSUME
	ADDQ  OUT, LENGTH
	MOVOU (FROM), X0

repeat:
	MOVOU X0, (OUT)
	ADDQ  CX, OUT
	CMPQ  OUT, LENGTH
	JB    repeat
	MOVQ  LENGTH, OUT
	LOOK_UP(tables_literals, const_literalBits)
	JMP   refill

farDistance:
	FOLLOW(tables_distances, const_distanceBits)
	JMP distance

rare:
	TESTL $const_isPointer, ENTRY
	JZ    done
	FOLLOW(tables_literals, const_literalBits)
	TESTL $const_isLiteral, ENTRY
	JNZ   lastLiteral
	TESTL $(const_isEnd|const_isInvalid), ENTRY
	JZ    match

done:
	XORL MATCH, MATCH

badDistance:
	// The length of a bad match is given back, for Go to meet the fault itself.
	SUBQ in_base+40(FP), IN
	SHLQ $3, IN
	ANDL $63, COUNT
	ANDL $63, MATCH
	SUBQ COUNT, IN
	SUBQ MATCH, IN
	MOVQ IN, newBit+72(FP)
	SUBQ START, OUT
	MOVQ OUT, newEnd+80(FP)
	RET
