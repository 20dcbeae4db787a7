"""Scalar floating-point instructions."""

ROWS = """
# Floating-point arithmetic.
f[add,sub].{s,d}       [ADD,SUB]{F,D}       01008000+[0,20000]+{0,8000}     fk fj? =fd
f[mul,div].{s,d}       [MUL,DIV]{F,D}       01048000+[0,20000]+{0,8000}     fk fj? =fd
f[max,min].{s,d}       F[MAX,MIN]{F,D}      01088000+[0,20000]+{0,8000}     fk fj? =fd
f[max,min]a.{s,d}      F[MAX,MIN]A{F,D}     010c8000+[0,20000]+{0,8000}     fk fj? =fd
fscaleb.{s,d}          FSCALEB{F,D}         01108000+{0,8000}               fk fj? =fd
fcopysign.{s,d}        FCOPYSG{F,D}         01128000+{0,8000}               fk fj? =fd
fm[add,sub].{s,d}      FM[ADD,SUB]{F,D}     08100000+[0,400000]+{0,100000}  fa fk fj? =fd
fnm[add,sub].{s,d}     FNM[ADD,SUB]{F,D}    08900000+[0,400000]+{0,100000}  fa fk fj? =fd
f[abs,neg,sqrt].{s,d}  [ABS,NEG,SQRT]{F,D}  01140400+[0,1000,4000]+{0,400}  fj =fd
f[logb,class].{s,d}    F[LOGB,CLASS]{F,D}   01142400+[0,1000]+{0,400}       fj =fd
fr[ecip,sqrt].{s,d}    -                    01145400+[0,1000]+{0,400}       fj =fd
fr[ecip,sqrt]e.{s,d}   -                    01147400+[0,1000]+{0,400}       fj =fd | cpu=frecipe
frint.{s,d}            FRINT{F,D}           011e4400+{0,400}                fj =fd
fsel                   FSEL                 0d000000                        ca fk fj? =fd

# Floating-point comparisons: c is quiet, and s signals.
fcmp.ceq.{s,d}             CMPEQ{F,D}       0c120000+{0,100000}                      fk fj =cd
fcmp.s[lt,le].{s,d}        CMP[GT,GE]{F,D}  0c118000+[0,20000]+{0,100000}            fk fj =cd
fcmp.[caf,saf,clt].{s,d}   -                0c100000+[0,8000,10000]+{0,100000}       fk fj =cd
fcmp.[seq,cle].{s,d}       -                0c128000+[0,8000]+{0,100000}             fk fj =cd
fcmp.[c,s]u{n,lt,eq,le}.s  -                0c140000+[0,8000]+{0,10000,20000,30000}  fk fj =cd
fcmp.[c,s]u{n,lt,eq,le}.d  -                0c240000+[0,8000]+{0,10000,20000,30000}  fk fj =cd
fcmp.[c,s]{ne,or,une}.s    -                0c180000+[0,8000]+{0,20000,40000}        fk fj =cd
fcmp.[c,s]{ne,or,une}.d    -                0c280000+[0,8000]+{0,20000,40000}        fk fj =cd

# Floating-point conversions.
fcvt.{s.d,d.s}        MOV{DF,FD}                         01191800+{0,c00}           fj =fd
ffint.[s,d].{w,l}     MOV{W,V}[F,D],FFINT[F,D]{W,V}      011d1000+[0,1000]+{0,800}  fj =fd
ftint.[w,l].{s,d}     MOV{F,D}[W,V],FTINT[W,V]{F,D}      011b0400+[0,2000]+{0,400}  fj =fd
ftintrm.[w,l].{s,d}   FTINTRM[W,V]{F,D}                  011a0400+[0,2000]+{0,400}  fj =fd
ftintrp.[w,l].{s,d}   FTINTRP[W,V]{F,D}                  011a4400+[0,2000]+{0,400}  fj =fd
ftintrz.[w,l].{s,d}   TRUNC{F,D}[W,V],FTINTRZ[W,V]{F,D}  011a8400+[0,2000]+{0,400}  fj =fd
ftintrne.[w,l].{s,d}  FTINTRNE[W,V]{F,D}                 011ac400+[0,2000]+{0,400}  fj =fd

# Floating-point moves, loads and stores.
fmov.{s,d}        MOV{F,D}  01149400+{0,400}             fj =fd
movgr2fr.{w,d}    MOV{W,V}  0114a400+{0,400}             rj =fd
movgr2frh.w       -         0114ac00                     rj ~fd
movfr2gr.{s,d}    MOV{W,V}  0114b400+{0,400}             fj =rd
movfrh2gr.s       -         0114bc00                     fj =rd
movgr2fcsr        MOVV      0114c000                     rj ~fcsrd
movfcsr2gr        MOVV      0114c800                     fcsrj =rd
mov{fr,gr}2cf     MOVV      0114d000+{0,800}             {f,r}j =cd
movcf2{fr,gr}     MOVV      0114d400+{0,800}             cj ={f,r}d
fld.{s,d}         MOV{F,D}  2b000000+{0,800000}          mem12 =fd | load={4,8}
fst.{s,d}         MOV{F,D}  2b400000+{0,800000}          fd mem12 | store={4,8}
fldx.{s,d}        MOV{F,D}  38300000+{0,40000}           (rj)(rk) =fd | load={4,8}
fstx.{s,d}        MOV{F,D}  38380000+{0,40000}           fd (rj)(rk) | store={4,8}
fld[gt,le].{s,d}  -         38740000+[0,10000]+{0,8000}  (rj) rk =fd | load={4,8}
fst[gt,le].{s,d}  -         38760000+[0,10000]+{0,8000}  fd rk (rj) | store={4,8}
"""
