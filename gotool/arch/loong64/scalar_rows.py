"""The base and floating-point instructions.

The trait `short` marks a special case that Go has a form of its own for. Another row gives all of its operands.
"""

ROWS = """
# Integer arithmetic. Register forms come first, because Go assembles `ADDV $0` with R0.
add.w             ADD,ADDW                      00100000                       rk0 rj? =rd
add.d             ADDV,ADDVU                    00108000                       rk0 rj? =rd | op=add
sub.{w,d}         NEG{W,V}                      00110000+{0,8000}              rk0 =rd | short
sub.w             SUB,SUBW                      00110000                       rk0 rj? =rd | cancels
sub.d             SUBV,SUBVU                    00118000                       rk0 rj? =rd | op=sub cancels
slt{,u}           SGT{,U}                       00120000+{0,8000}              rk0 rj? =rd | cancels
mask{eqz,nez}     MASK{EQZ,NEZ}                 00130000+{0,8000}              rk0 rj =rd
mul.w             MUL,MULW                      001c0000                       rk0 rj? =rd
mul.d             MULV,MULVU                    001d8000                       rk0 rj? =rd
mulh.{w,wu,d,du}  MULH{,U,V,VU}                 001c8000+{0,8000,18000,20000}  rk0 rj? =rd
mulw.d.w{,u}      MULWVW{,U}                    001f0000+{0,8000}              rk0 rj? =rd
[div,mod].w{,u}   [DIV,REM]{,U},[DIV,REM]W{,U}  00200000+[0,8000]+{0,10000}    rk0 rj? =rd
[div,mod].d{,u}   [DIV,REM]V{,U}                00220000+[0,8000]+{0,10000}    rk0 rj? =rd
alsl.{w,wu,d}     ALSL{W,WU,V}                  00040000+{0,20000,280000}      shift rj rk0 =rd
slt{,u}i          SGT{,U}                       02000000+{0,400000}            si12 rj? =rd
addi.w            ADD,ADDW                      02800000                       si12 rj? =rd
addu16i.d         ADDV16                        10000000                       si16x65536 rj? =rd | op=add short
addu16i.d         -                             10000000                       si16 rj =rd

# Moves, which are short forms of other instructions.
or           MOVV                00150000             rj0 =rd | op=add short
sll.w        MOVW                00170000             rj0 =rd | short
ext.w.{b,h}  MOV{B,H},EXTW{B,H}  00005800+{400,0}     rj0 =rd
andi         NOOP                03400000             | short
andi         MOVBU               0343fc00             rj0 =rd | short
bstrpick.d   MOV{HU,WU}          00cf0000+{0,100000}  rj0 =rd | short
ori          MOVV,MOVW           03800000             ui12 =rd | op=add short
addi.d       MOVV,MOVW           02c00000             si12 =rd | op=add short
lu12i.w      MOVV,MOVW           14000000             si20x4096 =rd | op=add short
addi.d       ADDV,ADDVU          02c00000             si12 rj? =rd | op=add
addi.d       MOVV,MOVW           02c00000             $mem12 =rd | short

# Parts of constants and addresses.
lu12i.w           -  14000000              si20 =rd
lu32i.d           -  16000000              si20 ~rd
lu52i.d           -  03000000              si12 rj =rd
pc{addi,alau12i}  -  18000000+{0,2000000}  si20 =rd
pcaddu{12,18}i    -  1c000000+{0,2000000}  si20 =rd

# Logic, shifts and bits.
{nor,and,or}           {NOR,AND,OR}         00140000+{0,8000,10000}                  rk0 rj? =rd
{xor,orn,andn}         {XOR,ORN,ANDN}       00158000+{0,8000,10000}                  rk0 rj? =rd | cancels
{and,or,xor}i          {AND,OR,XOR}         03400000+{0,400000,800000}               ui12 rj? =rd
s{ll,rl,ra}.[w,d]      S{LL,RL,RA}[,V]      00170000+{0,8000,10000}+[0,18000]        rk0 rj? =rd
rotr.{w,d}             ROTR{,V}             001b0000+{0,8000}                        rk0 rj? =rd
s{ll,rl,ra}i.[w,d]     S{LL,RL,RA}[,V]      00408000+{0,40000,80000}+[0,8000]        ui[5,6] rj? =rd
rotri.{w,d}            ROTR{,V}             004c8000+{0,8000}                        ui{5,6} rj? =rd
c{lo,lz,to,tz}.[w,d]   C{LO,LZ,TO,TZ}[W,V]  00001000+{0,400,800,c00}+[0,1000]        rj0 =rd
revb.{2h,4h,2w,d}      REVB{2H,4H,2W,V}     00003000+{0,400,800,c00}                 rj0 =rd
revh.{2w,d}            REVH{2W,V}           00004000+{0,400}                         rj0 =rd
bitrev.{4b,8b,w,d}     BITREV{4B,8B,W,V}    00004800+{0,400,800,c00}                 rj0 =rd
bytepick.{w,d}         -                    00080000+{0,40000}                       sa{2,3} rk rj =rd
bstrins.{w,d}          BSTRINS{W,V}         00600000+{0,200000}                      msb{5,6} rj lsb{5,6} ~rd
bstrpick.{w,d}         BSTRPICK{W,V}        00608000+{0,5f8000}                      msb{5,6} rj lsb{5,6} =rd
crc[,c].w.{b,h,w,d}.w  CRC[,C]W{B,H,W,V}W   00240000+[0,20000]+{0,8000,10000,18000}  rk0 rj =rd | cpu=crc32

# Branches. Go turns a comparison with R0 into beqz or bnez.
b{eq,ne}z     B{EQ,NE}      40000000+{0,4000000}              rj0 offs21 | flow=branch
b{eq,ne}z     B{EQ,NE}      40000000+{0,4000000}              rj0 R0 offs21 | alias
b{eq,ne}z     B{EQ,NE}      40000000+{0,4000000}              R0 rj offs21 | alias
b{eq,ne}      B{EQ,NE}      58000000+{0,4000000}              rj0 rd offs16 | flow=branch
b{lt,ge}      B{LT,GE}Z     60000000+{0,4000000}              rj0 offs16 | flow=branch short
b{lt,ge}      B{GT,LE}Z     60000000+{0,4000000}              rd0 offs16 | flow=branch short
b{lt,ge}[,u]  B{LT,GE}[,U]  60000000+{0,4000000}+[0,8000000]  rj0 rd offs16 | flow=branch
b{lt,ge}[,u]  B{LT,GE}[,U]  60000000+{0,4000000}+[0,8000000]  rj0 offs16 | alias
bc{eq,ne}z    BFP{F,T}      48000000+{0,100}                  cj offs21 | flow=branch
bc{eq,ne}z    BFP{F,T}      48000000+{0,100}                  offs21 | alias
b             JMP           50000000                          offs26 | flow=jump
bl            CALL          54000000                          offs26 | flow=call writes=R1
jirl          JMP           4c000020                          (R1) | flow=return short
jirl          JMP           4c000000                          (rj) | flow=jump short
jirl          CALL          4c000001                          (rj) | flow=call writes=R1 short
jirl          -             4c000000                          si16x4 rj | flow=jump short
jirl          -             4c000000                          si16x4 rj =rd | flow=call

# Loads and stores.
ld.{b,h,w,d}         MOV{B,H,W,V}            28000000+{0,400000,800000,c00000}        mem12 =rd | load={1,2,4,8}
ld.{b,h,w}u          MOV{B,H,W}U             2a000000+{0,400000,800000}               mem12 =rd | load={1,2,4}
st.{b,h,w}           MOV{B,H,W},MOV{B,H,W}U  29000000+{0,400000,800000}               rd0 mem12 | store={1,2,4}
st.d                 MOVV                    29c00000                                 rd0 mem12 | store=8
ldx.{b,h,w,d}        MOV{B,H,W,V}            38000000+{0,40000,80000,c0000}           (rj)(rk) =rd | load={1,2,4,8}
ldx.{b,h,w}u         MOV{B,H,W}U             38200000+{0,40000,80000}                 (rj)(rk) =rd | load={1,2,4}
stx.{b,h,w,d}        MOV{B,H,W,V}            38100000+{0,40000,80000,c0000}           rd0 (rj)(rk) | store={1,2,4,8}
ldptr.{w,d}          MOV{W,V}P               24000000+{0,2000000}                     mem14x4 =rd | load={4,8}
stptr.{w,d}          MOV{W,V}P               25000000+{0,2000000}                     rd0 mem14x4 | store={4,8}
ld[gt,le].{b,h,w,d}  -                       38780000+[0,20000]+{0,8000,10000,18000}  (rj) rk =rd | load={1,2,4,8}
st[gt,le].{b,h,w,d}  -                       387c0000+[0,20000]+{0,8000,10000,18000}  rd rk (rj) | store={1,2,4,8}
preld                PRELD                   2ac00000                                 mem12 hint
preldx               -                       382c0000                                 (rj)(rk) hint

# Atomic operations and barriers.
ll.{w,d}            LL{,V}            20000000+{0,2000000}         mem14x4 =rd | load={4,8}
sc.{w,d}            SC{,V}            21000000+{0,2000000}         +rd0 mem14x4 | store={4,8}
sc.q                -                 38570000                     rk +rd (rj) | store=16 cpu=scq
llacq.{w,d}         -                 38578000+{0,800}             (rj) =rd | load={4,8} cpu=llacq
screl.{w,d}         -                 38578400+{0,800}             +rd (rj) | store={4,8} cpu=llacq
amcas[,_db].{b,h}   AMCAS[,DB]{B,H}   38580000+[0,20000]+{0,8000}  rk0 (rj) +rd | load={1,2} store={1,2} cpu=lamcas
amcas[,_db].{w,d}   AMCAS[,DB]{W,V}   38590000+[0,20000]+{0,8000}  rk0 (rj) +rd | load={4,8} store={4,8} cpu=lamcas
amswap[,_db].{b,h}  AMSWAP[,DB]{B,H}  385c0000+[0,20000]+{0,8000}  rk0 (rj) =rd | load={1,2} store={1,2} cpu=lam_bh
amadd[,_db].{b,h}   -                 385d0000+[0,20000]+{0,8000}  rk (rj) =rd | load={1,2} store={1,2} cpu=lam_bh
amswap[,_db].{w,d}  AMSWAP[,DB]{W,V}  38600000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
amadd[,_db].{w,d}   AMADD[,DB]{W,V}   38610000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
amand[,_db].{w,d}   AMAND[,DB]{W,V}   38620000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
amor[,_db].{w,d}    AMOR[,DB]{W,V}    38630000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
amxor[,_db].{w,d}   AMXOR[,DB]{W,V}   38640000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
ammax[,_db].{w,d}   AMMAX[,DB]{W,V}   38650000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
ammin[,_db].{w,d}   AMMIN[,DB]{W,V}   38660000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
ammax[,_db].{w,d}u  AMMAX[,DB]{W,V}U  38670000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
ammin[,_db].{w,d}u  AMMIN[,DB]{W,V}U  38680000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
{d,i}bar            {DBAR,-}          38720000+{0,8000}            code

# Traps and the system.
break               BREAK,UNDEF      002a0000              | flow=trap short
break               BREAK            002a0000              code | flow=trap
syscall             SYSCALL          002b0000              | flow=syscall reads=R11 writes=R4 short
syscall             SYSCALL          002b0000              code | flow=syscall reads=R11 writes=R4
dbar                DBAR             38720000              | alias
asrt{le,gt}.d       -                00010000+{0,8000}     rk rj
rdtime{l.w,h.w,.d}  RDTIME{LW,HW,D}  00006000+{0,400,800}  =rj0 =rd
cpucfg              CPUCFG           00006c00              rj0 =rd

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
frint.{s,d}            -                    011e4400+{0,400}                fj =fd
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
