"""The vector and cryptographic instructions that Go has mnemonics for."""

ROWS = """
# Moves. `{}` holds the element sizes.
mov   VMOV       0ea01c00             vn.B&vm.B =vd.B
dup   VDUP,VMOV  0e0{1,2,4,8}0c00     rn =vd.{B,H,S,D}
dup   VDUP       0e0{1,2,4,8}0400     vn.{B,H,S,D}@index =vd.{B,H,S,D}
dup   VDUP,VMOV  5e0{1,2,4,8}0400     vn.{B,H,S,D}@index =vd
ins   VMOV       4e0{1,2,4,8}1c00     rn ~vd.{B,H,S,D}@index
ins   VMOV       6e0{1,2,4,8}0400     vn.{B,H,S,D}@source ~vd.{B,H,S,D}@index
umov  VMOV       {0e01,0e02,0e04,4e08}3c00  vn.{B,H,S,D}@index =rd
movi  VMOVI      0f00e400             byte =vd.B

# Permutations.
[uzp,trn,zip]{1,2}  V[UZP,TRN,ZIP]{1,2}  0e000800+[1,2,3]000+{0,4000}  vm.T vn.T =vd.T
ext       VEXT        {2,6}e000000                 start{8,16} vm.B{8,16} vn.B{8,16} =vd.B{8,16} | selects
tb[l,x]   VTB[L,X]    0e00{0,2,4,6}000+[0,1000]    vm.B {1,2,3,4}*vn.B16 [=,+]vd.B
rev{64,32,16} VREV{64,32,16}  {0e200,2e200,0e201}800  vn.{BHS,BH,B} =vd.{BHS,BH,B}
{cnt,rbit}    V{CNT,RBIT}     {0e2,2e6}05800          vn.B =vd.B

# Arithmetic and logic.
{and,orr,eor}  V{AND,ORR,EOR}  {0e2,0ea,2e2}01c00  vm.B vn.B =vd.B        | {,,cancels}
{bsl,bit,bif}  V{BSL,BIT,BIF}  2e{6,a,e}01c00      vm.B vn.B +vd.B
{add,sub}      V{ADD,SUB}      {0,2}e208400        vm.T vn.T =vd.T        | {,cancels}
{add,sub}      V{ADD,SUB}      {5,7}ee08400        vm vn? =vd             | {,cancels}
{cmtst,cmeq}   V{CMTST,CMEQ}   {0,2}e208c00        vm.T vn.T =vd.T        | {,cancels}
addp           VADDP           0e20bc00            vm.T vn.T =vd.T
u{max,min}     VU{MAX,MIN}     2e206{4,c}00        vm.BHS vn.BHS =vd.BHS
fml{a,s}       VFML{A,S}       0e{2,a}0cc00        vm.F vn.F +vd.F
{addv,uaddlv}  V{ADDV,UADDLV}  {0e31b,2e303}800    vn.across =vd
uaddw{,2}      VUADDW{,2}      {2,6}e201000        vm.{low,high} vn.wide =vd.wide
pmull{,2}      VPMULL{,2}      {0,4}e20e000        vm.B{8,16} vn.B{8,16} =vd.H8
pmull{,2}      VPMULL{,2}      {0,4}ee0e000        vm.D{1,2} vn.D{1,2} =vd.Q1  | cpu=aes

# Shifts. `{}` holds the element sizes.
[shl,sli]        V[SHL,SLI]        [0,2]f{08,10,20,40}5400      left{8,16,32,64} vn.{B,H,S,D} [=,~]vd.{B,H,S,D}
[ushr,usra,sri]  V[USHR,USRA,SRI]  2f{08,10,20,40}[0,1,4]400    right{8,16,32,64} vn.{B,H,S,D} [=,+,~]vd.{B,H,S,D}
uxtl    VUXTL    2f{08,10,20}a400  vn.{B8,H4,S2} =vd.{H8,S4,D2}
uxtl2   VUXTL2   6f{08,10,20}a400  vn.{B16,H8,S4} =vd.{H8,S4,D2}
ushll   VUSHLL   2f{08,10,20}a400  left{8,16,32} vn.{B8,H4,S2} =vd.{H8,S4,D2}
ushll2  VUSHLL2  6f{08,10,20}a400  left{8,16,32} vn.{B16,H8,S4} =vd.{H8,S4,D2}

# Cryptography. Where `[]` holds a suffix, Go lets it be left out.
aes{e,d}       AES{E,D}       4e28{4,5}800   vn[.B16,] +vd[.B16,]  | cpu=aes
aes{mc,imc}    AES{MC,IMC}    4e28{6,7}800   vn[.B16,] =vd[.B16,]  | cpu=aes
sha1{c,p,m}    SHA1{C,P,M}    5e00{0,1,2}000 vm[.S4,] vn +vd       | cpu=sha1
sha1h          SHA1H          5e280800       vn =vd                | cpu=sha1
sha1su0        SHA1SU0        5e003000       vm.S4 vn.S4 +vd.S4    | cpu=sha1
sha1su1        SHA1SU1        5e281800       vn[.S4,] +vd[.S4,]    | cpu=sha1
sha256h{,2}    SHA256H{,2}    5e00{4,5}000   vm[.S4,] vn +vd       | cpu=sha2
sha256su0      SHA256SU0      5e282800       vn[.S4,] +vd[.S4,]    | cpu=sha2
sha256su1      SHA256SU1      5e006000       vm.S4 vn.S4 +vd.S4    | cpu=sha2
sha512h{,2}    SHA512H{,2}    ce608{0,4}00   vm[.D2,] vn +vd       | cpu=sha512
sha512su0      SHA512SU0      cec08000       vn[.D2,] +vd[.D2,]    | cpu=sha512
sha512su1      SHA512SU1      ce608800       vm.D2 vn.D2 +vd.D2    | cpu=sha512
{eor3,bcax}    V{EOR3,BCAX}   ce{0,2}00000   va.B16 vm.B16 vn.B16 =vd.B16  | cpu=sha3
rax1           VRAX1          ce608c00       vm.D2 vn.D2 =vd.D2            | cpu=sha3
xar            VXAR           ce800000       imms64 vm.D2 vn.D2 =vd.D2     | cpu=sha3
"""
