"""Binary and decimal floating point, in the floating-point registers."""

ROWS = """
fmr                     FMOVD,FMOVS             fc000090                    frb =frt
fmr.                    FMOVDCC                 fc000091                    frb =frt         | writes=CR1
f[abs,nabs,neg]{,.}     F[ABS,NABS,NEG]{,CC}    fc000050+[1c0,c0,0]+{0,1}   frb =frt         | writes={,CR1}
fcpsgn{,.}              FCPSGN{,CC}             fc000010+{0,1}              frb fra? =frt    | writes={,CR1}
f[add,sub,div]{,.}      F[ADD,SUB,DIV]{,CC}     fc000024+[6,4,0]+{0,1}      frb fra? =frt    | writes={,CR1}
f[add,sub,div]s{,.}     F[ADD,SUB,DIV]S{,CC}    ec000024+[6,4,0]+{0,1}      frb fra? =frt    | writes={,CR1}
fmul[,s]{,.}            FMUL[,S]{,CC}           ec000032+[10000000,0]+{0,1}  frc fra? =frt   | writes={,CR1}
f[madd,msub,nmadd,nmsub]{,.}  F[MADD,MSUB,NMADD,NMSUB]{,CC}  fc000038+[2,0,6,4]+{0,1}  fra frb frc =frt  | writes={,CR1}
f[madd,msub,nmadd,nmsub]s{,.} F[MADD,MSUB,NMADD,NMSUB]S{,CC} ec000038+[2,0,6,4]+{0,1} fra frb frc =frt | writes={,CR1}
fsel{,.}                FSEL{,CC}               fc00002e+{0,1}              fra frb frc =frt  | writes={,CR1}
fsqrt[,s]{,.}           FSQRT[,S]{,CC}          ec00002c+[10000000,0]+{0,1}  frb =frt        | writes={,CR1}
f[res,rsqrte]{,.}       F[RES,RSQRTE]{,CC}      ec000030+[0,10000004]+{0,1}  frb =frt        | writes={,CR1}
f[re,rsqrtes]{,.}       -                       ec000034+[ffffffc,0]+{0,1}  frb =frt         | writes={,CR1}
fr[sp,in,iz,ip,im]{,.}  FR[SP,IN,IZ,IP,IM]{,CC}  fc000018+[0,2f8,338,378,3b8]+{0,1}  frb =frt  | writes={,CR1}
fcti[w,wz,d,dz]{,.}     FCTI[W,WZ,D,DZ]{,CC}    fc00001c+[0,2,640,642]+{0,1}  frb =frt       | writes={,CR1}
fcti[wu,wuz,du,duz]{,.}  -                      fc00011c+[0,2,640,642]+{0,1}  frb =frt       | writes={,CR1}
fcfid[,u,s]{,.}         FCFID[,U,S]{,CC}        ec00069c+[10000000,10000100,0]+{0,1}  frb =frt  | writes={,CR1}
fcfidus{,.}             -                       ec00079c+{0,1}              frb =frt         | writes={,CR1}
fmrg{o,e}w              -                       fc00068c+{0,100}            fra frb =frt
fcmp{u,o}               FCMP{U,O}               fc000000+{0,40}             fra frb          | writes=CR0
fcmp{u,o}               FCMP{U,O}               fc000000+{0,40}             fra frb =bf
ftdiv                   FTDIV                   fc000100                    fra frb bf_number
ftsqrt                  FTSQRT                  fc000140                    frb bf_number

# The status register.
mffs                    MOVFL                   fc00048e                    FPSCR =frt
mtfsf                   MOVFL                   fdfe058e                    frb =FPSCR
mtfsf                   -                       fc00058e                    u1@25 u1@16 flm frb ~FPSCR
mtfsf                   MOVFL                   fc82058e                    frb flm FPSCR    | alias misread
mtfsfi                  -                       fc00010c                    u3@23 u1@16 u4@12 ~FPSCR
mtfsfi                  MOVFL                   fc80010c                    fpscr_bits FPSCR  | alias
mcrfs                   MOVFL                   fc000080                    FPSCR =bf
mtfsb[0,1]{,.}          MTFSB[0,1]{,CC}         fc00004c+[40,0]+{0,1}       t5@21            | writes=FPSCR,{,CR1}
mffs{l,ce}  -  fc00048e+{180000,10000}  =frt  | reads=FPSCR writes={,FPSCR} cpu=power9
mffscrn{,i}  -  fc16048e+{0,10000}  {frb,u2@11} =frt  | reads=FPSCR writes=FPSCR cpu=power9

# Decimal.
d{add,sub,div}          D{ADD,SUB,DIV}          ec000004+{0,400,440}        frb fra? =frt
d{add,sub,div}q         D{ADD,SUB,DIV}Q         fc000004+{0,400,440}        frbp frap? =frtp
dmul{,q}                -                       ec000044+{0,10000000}       frb{,p} fra{,p} =frt{,p}
# Go keeps DMUL's first operand where FMUL has it, which is in the middle of the opcode.
dmul{,q}                DMUL{,Q}                ec000044+{0,10000000}       frc{,p} fra{,p}? =frt{,p}  | alias misread
dcmp{u,o}[,q]           DCMP{U,O}[,Q]           ec000104+[0,10000000]+{400,0}  fra[,p] frb[,p]  | writes=CR0
dcmp{u,o}[,q]           DCMP{U,O}[,Q]           ec000104+[0,10000000]+{400,0}  fra[,p] frb[,p] =bf
dcffixqq                DCFFIXQQ                fc0007c4                    vrb =frtp        | cpu=power10
dctfixqq                DCTFIXQQ                fc0107c4                    frbp =vrt        | cpu=power10
"""
