"""Fixed-point arithmetic, logic, shifts and comparisons."""

ROWS = """
# Moves, first so that a word decodes to the plainest of its readings.
or                      MOVD                    7c000378                    rs_rb =ra        | op=add
addi                    MOVD,MOVW,MOVWZ         38000000                    si =rt           | op=add
exts{b,h,w}             MOV{B,H,W}              7c000734+{40,0,80}          rs =ra
rlwinm                  MOV{B,H}Z               5400043e+{200,0}            rs =ra
rldic                   MOVWZ                   78000028                    rs =ra

# Addition and subtraction.
add[,o]{,.}  ADD[,V]{,CC}  7c000214+[0,400]+{0,1}  rb ra? =rt  | op=add writes=[,OV],{,CR0}
addi                    ADD                     38000000                    si ra0? =rt      | op=add
addis                   ADDIS                   3c000000                    si ra0? =rt
addc[,o]{,.}  ADDC[,V]{,CC}  7c000014+[0,400]+{0,1}  rb ra? =rt  | op=add writes=CA,[,OV],{,CR0}
addic{,.}               ADDC{,CC}               30000000+{0,4000000}        si ra? =rt       | op=add writes=CA,{,CR0}
adde[,o]{,.}  ADDE[,V]{,CC}  7c000114+[0,400]+{0,1}  rb ra? =rt  | reads=CA writes=CA,[,OV],{,CR0}
addme[,o]{,.}  ADDME[,V]{,CC}  7c0001d4+[0,400]+{0,1}  ra? =rt  | reads=CA writes=CA,[,OV],{,CR0}
addze[,o]{,.}  ADDZE[,V]{,CC}  7c000194+[0,400]+{0,1}  ra? =rt  | reads=CA writes=CA,[,OV],{,CR0}
addex  ADDEX  7c000154  ra rb t2@9 =rt  | reads=OV writes=OV cpu=power9
addex                   ADDEX                   7c000154                    ra t2@9 rb =rt   | alias cpu=power9
addpcis                 -                       4c000004                    split_si =rt     | cpu=power9
subf[,o]{,.}  SUB[,V]{,CC}  7c000050+[0,400]+{0,1}  ra rb? =rt  | op=sub cancels writes=[,OV],{,CR0}
subfc[,o]{,.}  SUBC[,V]{,CC}  7c000010+[0,400]+{0,1}  ra rb? =rt  | op=sub cancels writes=CA,[,OV],{,CR0}
subfic                  SUBC                    20000000                    ra si =rt        | op=sub writes=CA
subfe[,o]{,.}  SUBE[,V]{,CC}  7c000110+[0,400]+{0,1}  ra rb? =rt  | cancels reads=CA writes=CA,[,OV],{,CR0}
subfme[,o]{,.}  SUBME[,V]{,CC}  7c0001d0+[0,400]+{0,1}  ra? =rt  | reads=CA writes=CA,[,OV],{,CR0}
subfze[,o]{,.}  SUBZE[,V]{,CC}  7c000190+[0,400]+{0,1}  ra? =rt  | reads=CA writes=CA,[,OV],{,CR0}
neg[,o]{,.}             NEG[,V]{,CC}            7c0000d0+[0,400]+{0,1}      ra? =rt          | writes=[,OV],{,CR0}

# Multiplication and division.
mullw[,o]{,.}           MULLW[,V]{,CC}          7c0001d6+[0,400]+{0,1}      rb ra? =rt       | writes=[,OV],{,CR0}
mulld[,o]{,.}           MULLD[,V]{,CC}          7c0001d2+[0,400]+{0,1}      rb ra? =rt       | writes=[,OV],{,CR0}
mulli                   MULLD,MULLW             1c000000                    si ra? =rt
mulh[w,wu,d,du]{,.}     MULH[W,WU,D,DU]{,CC}    7c000012+[84,4,80,0]+{0,1}  rb ra? =rt       | writes={,CR0}
madd{hd,hdu,ld}         MADD{HD,HDU,LD}         10000030+{0,1,3}            ra rb rc =rt     | cpu=power9
div[w,wu,d,du]{,.}      DIV[W,WU,D,DU]{,CC}     7c000392+[44,4,40,0]+{0,1}  rb ra? =rt       | writes={,CR0}
div[w,wu,d,du]o{,.}     DIV[W,WU,D,DU]V{,CC}    7c000792+[44,4,40,0]+{0,1}  rb ra? =rt       | writes=OV,{,CR0}
divde[,u]{,.}           DIVDE[,U]{,CC}          7c000312+[40,0]+{0,1}       rb ra? =rt       | writes={,CR0}
divwe[,u]{,.}           -                       7c000316+[40,0]+{0,1}       rb ra =rt        | writes={,CR0}
div[we,weu,de,deu]o{,.}  -                      7c000712+[44,4,40,0]+{0,1}  rb ra =rt        | writes=OV,{,CR0}
mod[s,u]{w,d}           MOD[S,U]{W,D}           7c000212+[400,0]+{4,0}      rb ra? =rt       | cpu=power9
darn                    DARN                    7c0005e6                    t5@16 =rt        | cpu=power9
addg6s                  -                       7c000094                    ra rb =rt
{cdtbcd,cbcdtd}         -                       7c000234+{0,40}             rs =ra

# Logic.
[and,or,nand,nor]{,.}   [AND,OR,NAND,NOR]{,CC}  7c000038+[0,340,380,c0]+{0,1}  rb rs? =ra    | writes={,CR0}
[xor,eqv,andc,orc]{,.}  [XOR,EQV,ANDN,ORN]{,CC}  7c000078+[200,1c0,0,2c0]+{0,1}  rb rs? =ra  | cancels writes={,CR0}
[or,xor]{i,is}          [OR,XOR]{,IS}           60000000+[0,8000000]+{0,4000000}  ui rs? =ra
and{i,is}.              AND{,IS}CC              70000000+{0,4000000}        ui rs? =ra       | writes=CR0
exts[b,h,w]{,.}         EXTS[B,H,W]{,CC}        7c000734+[40,0,80]+{0,1}    rs? =ra          | writes={,CR0}
cntlz[w,d]{,.}          CNTLZ[W,D]{,CC}         7c000034+[0,40]+{0,1}       rs? =ra          | writes={,CR0}
cnttz[w,d]{,.}          CNTTZ[W,D]{,CC}         7c000434+[0,40]+{0,1}       rs =ra           | writes={,CR0} cpu=power9
popcnt{b,w,d}           POPCNT{B,W,D}           7c0000f4+{0,200,300}        rs =ra
prty{w,d}               -                       7c000134+{0,40}             rs =ra
cmpb                    CMPB                    7c0003f8                    rs rb =ra
bpermd                  -                       7c0001f8                    rs rb =ra
br{h,w,d}               BR{H,W,D}               7c000136+{80,0,40}          rs =ra           | cpu=power10
{cfuged,pdepd,pextd}    {CFUGED,PDEPD,PEXTD}    7c000138+{80,0,40}          rs rb =ra        | cpu=power10
cnt{l,t}zdm             CNT{L,T}ZDM             7c000076+{0,400}            rs rb =ra        | cpu=power10
paddi                   PADDI                   0600000038000000            ra0 si34 relative =rt  | cpu=power10

# Shifts, and the rotates that stand for them.
[slw,srw,sld,srd]{,.}   [SLW,SRW,SLD,SRD]{,CC}  7c000030+[0,400,6,406]+{0,1}  rb rs? =ra     | writes={,CR0}
sra[w,d]{,.}            SRA[W,D]{,CC}           7c000630+[0,4]+{0,1}        rb rs? =ra       | writes=CA,{,CR0}
sra[w,d]i{,.}           SRA[W,D]{,CC}           7c000670+[0,4]+{0,1}        [sh5,sh6_u15] rs? =ra  | writes=CA,{,CR0}
rlwinm{,.}              S[L,R]W{,CC}            54000000+[0,3e]+{0,1}       [left32,right32] rs? =ra  | writes={,CR0}
rldic[r,l]{,.}          S[L,R]D{,CC}            78000000+[4,0]+{0,1}        [left64,right64] rs? =ra  | writes={,CR0}
extswsli{,.}            EXTSWSLI{,CC}           7c0006f4+{0,1}              sh6 rs? =ra      | writes={,CR0} cpu=power9

# Rotates.
{rlwnm,rldcl}           ROTL{W,}                5c00003e+{0,1bffffd2}       rb rs? =ra
{rlwinm,rldicl}         ROTL{W,}                5400003e+{0,23ffffc2}       {rotate32,rotate64} rs? =ra
rlw[inm,nm]{,.}         RLWNM{,CC}              54000000+[0,8000000]+{0,1}  [sh5,rb] rs mb5 me5 =ra  | writes={,CR0}
rlw[inm,nm]{,.}         RLWNM{,CC}              54000000+[0,8000000]+{0,1}  [sh5,rb] rs mask32 =ra  | alias
rlwimi{,.}              RLWMI{,CC}              50000000+{0,1}              sh5 rs mb5 me5 ~ra  | writes={,CR0}
rlwimi{,.}              RLWMI{,CC}              50000000+{0,1}              sh5 rs mask32 ~ra  | alias
rldic[l,r,]{,.}         RLDIC[L,R,]{,CC}        78000000+[0,4,8]+{0,1}      sh6 rs mb6 =ra   | writes={,CR0}
rldic{,.}               RLDC{,CC}               78000008+{0,1}              rs sh6_u8 mb6_u8 =ra  | alias
rldimi{,.}              RLDIMI{,CC}             7800000c+{0,1}              sh6_u15 rs mb6_32 ~ra  | writes={,CR0}
rldcl                   RLDCL                   78000010                    rb rs low_ones =ra
# Go leaves the extended opcode out of RLDCLCC, which makes it a rotation by a constant.
rldcl.                  RLDCLCC                 78000001                    rb rs low_ones =ra  | alias misread
rldcr{,.}               RLDCR{,CC}              78000012+{0,1}              rb rs high_ones =ra  | writes={,CR0}
rldc[l,r]{,.}           -                       78000010+[0,2]+{0,1}        rb rs mb6 =ra    | writes={,CR0}

# Comparisons. Without a field named, they set CR0.
cmp[d,w,ld,lw]          CMP[,W,U,WU]            7c000000+[200000,0,200040,40]  ra rb         | writes=CR0
cmp[d,w,ld,lw]          CMP[,W,U,WU]            7c000000+[200000,0,200040,40]  ra rb =bf
cmp[d,w,ld,lw]i         CMP[,W,U,WU]            28000000+[4200000,4000000,200000,0]  ra [si,si,ui,ui]  | writes=CR0
cmp[d,w,ld,lw]i         CMP[,W,U,WU]            28000000+[4200000,4000000,200000,0]  ra [si,si,ui,ui] =bf
cmpeqb                  CMPEQB                  7c0001c0                    ra rb            | writes=CR0 cpu=power9
cmpeqb                  CMPEQB                  7c0001c0                    ra rb =bf        | cpu=power9
cmprb                   -                       7c000180                    u1@21 ra rb =bf  | cpu=power9

# The condition register.
isel                    ISEL                    7c00001e                    bc ra0 rb =rt
isel                    ISEL                    7c00001e                    bc_number ra0 rb =rt  | alias
cr{and,or,nand,nor}     CR{AND,OR,NAND,NOR}     4c000042+{1c0,340,180,0}    bb ba ~bt
cr{xor,eqv,andc,orc}    CR{XOR,EQV,ANDN,ORN}    4c000102+{80,140,0,240}     bb ba ~bt        | cancels
setb                    SETB                    7c000100                    bfa =rt          | cpu=power9
set{bc,bcr,nbc,nbcr}    SET{BC,BCR,NBC,NBCR}    7c000300+{0,40,80,c0}       ba =rt           | cpu=power10
mcrf                    MOVFL                   4c000000                    bfa =bf
mcrxrx                  -                       7c000480                    =bf              | reads=CA,OV cpu=power9
mfcr                    MOVW,MOVWZ              7c000026                    CR =rt | copies
mfocrf                  MOVW,MOVWZ              7c100026                    one_field =rt
mtcrf                   MOVW,MOVWZ,MOVFL        7c0ff120                    rs =CR | copies
mtocrf                  MOVW,MOVWZ,MOVFL        7c100120                    rs =one_field
mtocrf                  MOVFL                   7c100120                    rs one_fxm       | alias
mtcrf                   MOVFL                   7c000120                    rs fxm
"""
