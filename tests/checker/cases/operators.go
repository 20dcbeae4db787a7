package p

type celsius float64

func arithmetic(n int, f float64, s string, c celsius, p *int, ok bool) {
	_ = n + s //! 6: invalid operation: n + s (mismatched types int and string)
	_ = f + c //! 6: invalid operation: f + c (mismatched types float64 and celsius)
	_ = n + 1.5 //! 10: 1.5 (untyped float constant) truncated to int
	_ = n + 2.0
	_ = n + 1<<70 //! 10: 1 << 70 (untyped int constant 1180591620717411303424) overflows int
	_ = n + nil //! 6: invalid operation: n + nil (mismatched types int and untyped nil)
	_ = f % f //! 6: invalid operation: operator % not defined on f (variable of type float64)
	_ = n / 0 //! 10: invalid operation: division by zero
	_ = f / 0
	_ = -s //! 7: invalid operation: operator - not defined on s (variable of type string)
	_ = !n //! 7: invalid operation: operator ! not defined on n (variable of type int)
	_ = ^f //! 7: invalid operation: operator ^ not defined on f (variable of type float64)
	_ = ~n //! 6: cannot use ~ outside of interface or type constraint (use ^ for bitwise complement)
	_ = n && n //! 6: invalid operation: operator && not defined on n (variable of type int)
	_ = ok && n > 1 || !ok
	_ = p + 1 //! 6: invalid operation: p + 1 (mismatched types *int and untyped int)
	_ = *n //! 7: invalid operation: cannot indirect n (variable of type int)
	_ = *nil //! 7: invalid operation: cannot indirect nil
	_ = &1 //! 7: invalid operation: cannot take address of 1 (untyped int constant)
	_ = &[]int{}
	_ = <-n //! 8: invalid operation: cannot receive from non-channel int n (variable of type int)
	n += s //! 2: invalid operation: n += s (mismatched types int and string)
	n %= 0 //! 7: invalid operation: division by zero
	s++ //! 2: invalid operation: s++ (non-numeric type string)
}

func comparisons(n int, p *int, e error, a any, list []int, f func(), pair struct{ m map[int]int }) {
	_ = n == "one" //! 11: invalid operation: n == "one" (mismatched types int and untyped string)
	_ = n == nil //! 11: invalid operation: n == nil (mismatched types int and untyped nil)
	_ = nil == nil //! 13: invalid operation: nil == nil (operator == not defined on untyped nil)
	_ = p == 0 //! 11: invalid operation: p == 0 (mismatched types *int and untyped int)
	_ = p < p //! 6: invalid operation: p < p (operator < not defined on pointer)
	_ = p == nil && list != nil && nil != f
	_ = list == list //! 6: invalid operation: list == list (slice can only be compared to nil)
	_ = f == f //! 6: invalid operation: f == f (func can only be compared to nil)
	_ = pair == pair //! 6: invalid operation: pair == pair (struct containing map[int]int cannot be compared)
	_ = e == p //! 11: invalid operation: e == p (mismatched types error and *int)
	_ = e == 1 //! 11: invalid operation: e == 1 (mismatched types error and untyped int)
	_ = e == a && a == 1 && a == n
	_ = a == 1<<70 //! 11: 1 << 70 (untyped int constant 1180591620717411303424) overflows int
	_ = n < 1 < 2 //! 14: invalid operation: n < 1 < 2 (mismatched types untyped bool and untyped int)
}

func shifts(n uint, f float64, s string) {
	_ = 1 << n
	_ = 1.0 << n //! 6: invalid operation: shifted operand 1.0 (type float64) must be integer
	var _ int32 = 1.0 << n
	var _ float64 = 1 << n //! 18: invalid operation: shifted operand 1 (type float64) must be integer
	var _ int8 = 300 << n //! 15: 300 (untyped int constant) overflows int8
	_ = float64(1 << n) //! 14: invalid operation: shifted operand 1 (type float64) must be integer
	_ = 1<<n + 1.5 //! 6: invalid operation: shifted operand 1 (type float64) must be integer
	_ = 1<<n == 1.0 //! 6: invalid operation: shifted operand 1 (type float64) must be integer
	_ = []int{}[1.0<<n]
	_ = 1.5 << n //! 6: invalid operation: shifted operand 1.5 (untyped float constant) must be integer
	_ = s << 1 //! 6: invalid operation: shifted operand s (variable of type string) must be integer
	_ = n << f //! 11: invalid operation: shift count f (variable of type float64) must be integer
	_ = n << -1 //! 11: invalid operation: negative shift count -1 (untyped int constant)
	_ = n << 1.5 //! 11: 1.5 (untyped float constant) truncated to uint
	_ = 1 << (1.0 << n)
}
