package p

import "unsafe"

type weekday uint8

const (
	sunday weekday = iota * 100
	monday
	tuesday
	wednesday //! 2: cannot use iota * 100 (untyped int constant 300) as weekday value in constant declaration (overflows)
)

const (
	huge        = 1 << 500
	small       = huge >> 498
	tooHuge     = huge * huge //! 21: constant multiplication overflow
	third       = 1.0 / 3
	one     int = third * 3
	_       int = third //! 16: cannot use third (untyped float constant 0.333333) as int value in constant declaration (truncated)
)

const noValue //! 7: missing init expr for noValue
const lone, missing = 1 //! 13: missing init expr for missing
const extra = 1, 2 //! 18: extra init expr 2
const notConstant = len([]int{}) //! 21: len([]int{}) (value of type int) is not constant
const noNil = nil //! 15: nil is not constant
const list []int = nil //! 12: invalid constant type []int
const again = again //! 7: initialization cycle: again refers to itself
const ping, pong = pong, ping //! 7: initialization cycle for ping

var _ int8 = 100 * 2 //! 14: cannot use 100 * 2 (untyped int constant 200) as int8 value in variable declaration (overflows)
var _ uint = -1 //! 14: cannot use -1 (untyped int constant) as uint value in variable declaration (overflows)
var _ float32 = 1e100 //! 17: cannot use 1e100 (untyped float constant 1e+100) as float32 value in variable declaration (overflows)
var _ = 1 << 70 //! 9: cannot use 1 << 70 (untyped int constant 1180591620717411303424) as int value in variable declaration (overflows)
var _ = ^uint8(1) + 2 //! 9: ^uint8(1) + 2 (constant 256 of type uint8) overflows uint8
var _ = -uint(1) //! 9: -uint(1) (constant -1 of type uint) overflows uint
var _ = 1 << 2000 //! 14: invalid operation: invalid shift count 2000 (untyped int constant)
var _ = 1 % 0 //! 13: invalid operation: division by zero
var _ = iota //! 9: cannot use iota outside constant declaration

var _ [small]int = [4]int{}
var _ [len("héllo")]int = [6]int{}
var _ [unsafe.Sizeof(sunday) + unsafe.Alignof(int32(0))]int = [5]int{}
var _ [real(complex(2, 3)) * imag(3i)]int = [6]int{}
var _ [max(1, 2.0, 'a') - min(96, 100)]int = [1]int{}
var _ [7 / 2]int = [3]int{}
var _ [7 / 2.0]int //! 8: array length 7 / 2.0 (untyped float constant 3.5) must be integer
var _ [-1]int //! 8: invalid array length -1 (untyped int constant)
var _ [undeclared]int //! 8: undefined array length undeclared or missing type constraint

func notConstantLength(f func() [2]int, c chan int) {
	const _ = len([2]int{1, 2})
	const _ = len(f()) //! 12: len(f()) (value of type int) is not constant
	const _ = len([2]int{<-c}) //! 12: len([2]int{…}) (value of type int) is not constant
	const _ = unsafe.Sizeof(f())
}
