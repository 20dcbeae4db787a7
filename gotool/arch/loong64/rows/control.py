"""Branches, traps and the system."""

ROWS = """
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

# Traps and the system.
break               BREAK,UNDEF      002a0000              | flow=trap short
break               BREAK            002a0000              code | flow=trap
syscall             SYSCALL          002b0000              | flow=syscall reads=R11 writes=R4 short
syscall             SYSCALL          002b0000              code | flow=syscall reads=R11 writes=R4
dbar                DBAR             38720000              | alias
asrt{le,gt}.d       -                00010000+{0,8000}     rk rj
rdtime{l.w,h.w,.d}  RDTIME{LW,HW,D}  00006000+{0,400,800}  =rj0 =rd
cpucfg              CPUCFG           00006c00              rj0 =rd
"""
