// Definitions that ppc64 and ppc64le share.

// The bytes at the bottom of every frame that the ABI reserves: the saved link register is at 0(R1), and a
// callee's arguments start at FIXED_FRAME(R1).
#define FIXED_FRAME 32

// On AIX, C calls a function through a descriptor: its entry point, its table of contents and an environment
// pointer. DEFINE_PPC64X_FUNCDESC makes `descriptor` one for the function `entry`.
#ifdef GOOS_aix
#define GO_PPC64X_HAS_FUNCDESC
#define DEFINE_PPC64X_FUNCDESC(descriptor, entry) \
	DATA descriptor+0(SB)/8, $entry(SB); \
	DATA descriptor+8(SB)/8, $TOC(SB); \
	DATA descriptor+16(SB)/8, $0; \
	GLOBL descriptor(SB), NOPTR, $24
#endif
