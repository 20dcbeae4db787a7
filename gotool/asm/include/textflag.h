// Flags for TEXT and GLOBL. The values are those of Go's object files.

#define NOPROF        1    // obsolete
#define DUPOK         2    // the linker may keep any one of several definitions
#define NOSPLIT       4    // no stack check
#define RODATA        8    // read-only data
#define NOPTR         16   // data that the collector need not scan
#define WRAPPER       32   // left out of tracebacks
#define NEEDCTXT      64   // uses the closure context register
#define TLSBSS        256  // a word of thread-local storage
#define NOFRAME       512  // no frame, even if it makes calls
#define REFLECTMETHOD 1024 // may look methods up by reflection
#define TOPFRAME      2048 // tracebacks end here
#define ABIWRAPPER    4096 // converts between calling conventions
