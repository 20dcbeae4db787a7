"""Branches, traps, barriers, caches and system instructions."""

ROWS = """
b                       JMP                     48000000                    li               | flow=jump
bl                      CALL                    48000001                    li               | flow=call writes=LR
blr                     JMP                     4e800020                    LR               | flow=return
bctr                    JMP                     4e800420                    CTR              | flow=jump
{blrl,bctrl}            CALL                    4e800021+{0,400}            {LR,CTR}         | flow=call writes=LR
b[lt,gt,eq,so]          B[LT,GT,EQ,VS]          41800000+[0,10000,20000,30000]  bd           | flow=branch reads=CR0
b[ge,le,ne,ns]          B[GE,LE,NE,VC]          40800000+[0,10000,20000,30000]  bd           | flow=branch reads=CR0
b[lt,gt,eq,so]          B[LT,GT,EQ,VS]          41800000+[0,10000,20000,30000]  bfa bd       | flow=branch
b[ge,le,ne,ns]          B[GE,LE,NE,VC]          40800000+[0,10000,20000,30000]  bfa bd       | flow=branch
b[lt,gt,eq,so]lr        B[LT,GT,EQ,VS]          4d800020+[0,10000,20000,30000]  bfa LR       | flow=return conditional
b[ge,le,ne,ns]lr        B[GE,LE,NE,VC]          4c800020+[0,10000,20000,30000]  bfa LR       | flow=return conditional
bd{nz,z}  BD{NZ,Z}  42000000+{0,400000}  bd  | flow=branch reads=CTR writes=CTR

# What these test, and whether they count, depends on BO.
bc{,l}  BC{,L}  40000000+{0,1}  bo ba bd  | flow={jump,call} writes={,LR}
bclr{,l}  BC{,L}  4c000020+{0,1}  bo ba LR  | flow={return,call} writes={,LR}
bclr{,l}  BC{,L}  4c000020+{0,1}  bo ba bh LR  | flow={return,call} writes={,LR}
bcctr{,l}  BC{,L}  4c000420+{0,1}  bo ba CTR  | flow={jump,call} writes={,LR}

# Whether these always trap depends on TO.
t{w,d}                  T{W,D}                  7c000008+{0,80}             to ra rb
t{w,d}i                 T{W,D}                  08000000+{4000000,0}        to ra si
illegal                 UNDEF                   00000000                                     | flow=trap
sc  SYSCALL  44000002    | flow=syscall reads=R0 writes=R0,R3,R4,R5,R6,R7,R8,R9,R10,R11,R12,CR0,CTR,CA,OV
scv  -  44000001  u7@5  | flow=syscall reads=R0 writes=R0,R3,LR,CTR cpu=power9
pnop                    PNOP                    0700000000000000                             | cpu=power10
mfspr                   MOVD,MOVW,MOVWZ         7c0002a6                    spr =rt          | op=add
mtspr                   MOVD,MOVW,MOVWZ         7c0003a6                    rs =spr          | op=add

# Barriers and caches.
{sync,lwsync,ptesync}   {SYNC,LWSYNC,PTESYNC}   7c0004ac+{0,200000,400000}
{isync,eieio}           {ISYNC,EIEIO}           4c00012c+{0,30000580}
{dcbf,dcbst,dcbt,dcbtst,icbi}  {DCBF,DCBST,DCBT,DCBTST,ICBI}  7c00006c+{40,0,1c0,180,740}  indexed
{dcbf,dcbst,dcbt,dcbtst,icbi}  {DCBF,DCBST,DCBT,DCBTST,ICBI}  7c00006c+{40,0,1c0,180,740}  indexed th
dcbz                    DCBZ                    7c0007ec                    indexed          | store=128 align=128
dcbz                    DCBZ                    7c0007ec                    indexed th       | store=128 align=128
copy                    COPY                    7c20060c                    ra0 rb           | cpu=power9
paste.                  PASTECC                 7c20070d                    ra0 rb           | writes=CR0 cpu=power9

# For the kernel.
dcbi                    DCBI                    7c0003ac                    indexed          | privileged
dcbi                    DCBI                    7c0003ac                    indexed th       | privileged
{rfi,rfci,rfid,hrfid}   {RFI,RFCI,RFID,HRFID}   4c000024+{40,42,0,200}                       | privileged flow=trap
{tlbsync,slbia}         {TLBSYNC,SLBIA}         7c0003e4+{88,0}                              | privileged
{tlbie,tlbiel,slbie}    {TLBIE,TLBIEL,SLBIE}    7c000224+{40,0,140}         rb               | privileged
{tlbie,tlbiel,slbie}    {TLBIE,TLBIEL,SLBIE}    7c000224+{40,0,140}         t1@21 rb         | privileged
slbmfe{e,v}             SLBMFE{E,V}             7c0006a6+{80,0}             rb? =rt          | privileged
slbmte                  SLBMTE                  7c000324                    rb? rs           | privileged
"""
