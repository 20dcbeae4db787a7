"""Integer arithmetic, logic and moves."""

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
"""
