//go:build arm64 || ppc64 || ppc64le || loong64

#include "textflag.h"
#include "funcdata.h"

#ifdef GOARCH_arm64
#define MOV MOVD
#define LOADB MOVBU
#define IF_ZERO(r, label) CBZ r, label
#define HEADER 8
#define SP_ RSP
#else
#ifdef GOARCH_loong64
#define MOV MOVV
#define LOADB MOVBU
#define ADD ADDV
#define IF_ZERO(r, label) BEQ r, label
#define HEADER 8
#define SP_ R3
#else
#define MOV MOVD
#define LOADB MOVBZ
#define IF_ZERO(r, label) CMP r, $0; BEQ label
#define HEADER 32
#define SP_ R1
#endif
#endif

TEXT ·add(SB), NOSPLIT, $0-72
	MOV dst_base+0(FP), R4
	MOV dst_len+8(FP), R5
	MOV a_base+24(FP), R6
	MOV b_base+48(FP), R7
again:
	IF_ZERO(R5, done)
	LOADB (R6), R8
	LOADB (R7), R9
	ADD R8, R9
	MOVB R9, (R4)
	ADD $1, R4
	ADD $1, R6
	ADD $1, R7
	ADD $-1, R5
	JMP again
done:
	RET // add

TEXT ·sum(SB), NOSPLIT, $0-24
	MOV p+0(FP), R4
	MOV n+8(FP), R5
	MOV $0, R6 // the sum
again:
	IF_ZERO(R5, done)
	LOADB (R4), R8
	ADD R8, R6
	ADD $1, R4
	ADD $-1, R5
	JMP again
done:
	MOV R6, ret+16(FP)
	RET

TEXT ·sumUnknown(SB), NOSPLIT, $0-24
	JMP ·sum(SB)

TEXT ·last(SB), NOSPLIT, $0-9
	MOV p+0(FP), R4
	LOADB 3(R4), R5
	MOVB R5, ret+8(FP)
	RET

TEXT ·tail(SB), NOSPLIT, $0-32
	MOV p_base+0(FP), R4
	ADD $1, R4
	MOV R4, ret+24(FP)
	RET

TEXT ·firstOfLast(SB), NOSPLIT, $0-25
	MOV rows_base+0(FP), R4
	MOV 24(R4), R4
	LOADB 0(R4), R5 // of the row
	MOVB R5, ret+24(FP)
	RET

TEXT ·viaGo(SB), 0, $16-32
	NO_LOCAL_POINTERS
	MOV depth+24(FP), R4
	MOV R4, HEADER(SP_)
	CALL ·grow(SB)
	MOV dst_base+0(FP), R4
	MOV $7, R5
	MOVB R5, 1(R4)
	RET

TEXT ·roomy(SB), 0, $4096-25
	NO_LOCAL_POINTERS
	MOV p_base+0(FP), R4
	LOADB 2(R4), R5
	MOVB R5, ret+24(FP)
	RET
