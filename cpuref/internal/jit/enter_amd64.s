#include "textflag.h"

// Flush to zero, denormals are zero, and every exception masked.
#define FLUSHING 0x9fc0

TEXT ·enter(SB), NOSPLIT, $16-16
	STMXCSR 8(SP)
	MOVL    $FLUSHING, 12(SP)
	LDMXCSR 12(SP)
	MOVQ    code+0(FP), AX
	MOVQ    context+8(FP), R15
	CALL    AX
	VZEROUPPER
	LDMXCSR 8(SP)
	RET
