"""Linux's numbers for system calls, errors and signals. The host's own may differ, and are never passed on."""

from __future__ import annotations

import errno
from functools import cache

#: Each system call that is answered: its generic number, then PowerPC's. All others fail with ENOSYS.
_SYSTEM_CALLS = """
    getcwd 17 182   eventfd2 19 314   epoll_create1 20 315   epoll_ctl 21 237   epoll_pwait 22 303   dup 23 41
    dup3 24 316   fcntl 25 55   ioctl 29 54   mkdirat 34 287   unlinkat 35 292   symlinkat 36 295
    linkat 37 294   renameat 38 293   truncate 45 92   ftruncate 46 93   faccessat 48 298   chdir 49 12   fchdir 50 133
    fchmod 52 94   fchmodat 53 297   fchownat 54 289   fchown 55 95   openat 56 286   close 57 6   pipe2 59 317
    getdents64 61 202   lseek 62 19   read 63 3   write 64 4   writev 66 146   pread64 67 179   pwrite64 68 180
    readlinkat 78 296   newfstatat 79 291   fstat 80 108   fsync 82 118   fdatasync 83 148   utimensat 88 304
    exit 93 1   exit_group 94 234   futex 98 221   nanosleep 101 162   setitimer 103 104   clock_gettime 113 246
    sched_getaffinity 123 223   sched_yield 124 158   kill 129 37   tgkill 131 250   sigaltstack 132 185
    rt_sigaction 134 173   rt_sigprocmask 135 174   uname 160 122   getrusage 165 77   umask 166 60
    gettimeofday 169 78   getpid 172 20   getppid 173 64   getuid 174 24   geteuid 175 49   getgid 176 47
    getegid 177 50   getgroups 158 80   gettid 178 207   socket 198 326   socketpair 199 333   munmap 215 91
    clone 220 120   execve 221 11   mmap 222 90   mprotect 226 125   madvise 233 205   wait4 260 114   waitid 95 272
    prlimit64 261 325   renameat2 276 357   getrandom 278 359   statx 291 383
    open - 5   time - 13   dup2 - 63   stat - 106   lstat - 107
"""

_ERRORS = """
    EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM EACCES EFAULT ENOTBLK EBUSY EEXIST EXDEV
    ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM ERANGE EDEADLK
    ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP
"""
ERRORS = {
    **{name: number for number, name in enumerate(_ERRORS.split(), 1)},
    "EOVERFLOW": 75,
    "EILSEQ": 84,
    "ENOTSUP": 95,
    "EAFNOSUPPORT": 97,
    "ETIMEDOUT": 110,
    "EDQUOT": 122,
}

SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGUSR1, SIGSEGV, SIGUSR2 = range(1, 13)
SIGPIPE, SIGALRM, SIGTERM, SIGSTOP, SIGVTALRM, SIGPROF = 13, 14, 15, 19, 26, 27
#: Without a handler, these do not end a process: SIGCHLD, those of job control, SIGURG and SIGWINCH.
HARMLESS_SIGNALS = frozenset((*range(17, 24), 28))


class Errno(Exception):
    """A system call fails."""

    def __init__(self, name: str) -> None:
        self.number = ERRORS[name]


def from_host(error: OSError) -> int:
    return next((number for name, number in ERRORS.items() if getattr(errno, name, -1) == error.errno), ERRORS["EIO"])


@cache
def system_calls(generic: bool) -> dict[int, str]:
    words = _SYSTEM_CALLS.split()
    numbers = words[1::3] if generic else words[2::3]
    return {int(number): name for name, number in zip(words[::3], numbers, strict=True) if number != "-"}
