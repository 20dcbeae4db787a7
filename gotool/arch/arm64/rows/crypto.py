"""The cryptographic instructions."""

ROWS = """
# AES and SHA. Where `[]` holds a suffix, Go lets it be left out.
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

# SM3 and SM4.
sm3ss1           -  ce400000         va.S4 vm.S4 vn.S4 =vd.S4  | cpu=sm3
sm3tt{1a,1b,2a,2b} - ce408{0,4,8,c}00  vm.S@word vn.S4 +vd.S4  | cpu=sm3
sm3partw{1,2}    -  ce60c{0,4}00     vm.S4 vn.S4 +vd.S4        | cpu=sm3
sm4e             -  cec08400         vn.S4 +vd.S4              | cpu=sm4
sm4ekey          -  ce60c800         vm.S4 vn.S4 =vd.S4        | cpu=sm4
"""
