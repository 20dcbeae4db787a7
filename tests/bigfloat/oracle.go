// Answers one question a line with math/big. A number is written as PRECISION MODE TEXT.
package main

import (
	"bufio"
	"fmt"
	"math"
	"math/big"
	"os"
	"strconv"
	"strings"
)

func empty(words []string) *big.Float {
	precision, _ := strconv.Atoi(words[0])
	mode, _ := strconv.Atoi(words[1])
	return new(big.Float).SetPrec(uint(precision)).SetMode(big.RoundingMode(mode))
}

func number(words []string) *big.Float {
	x, _ := empty(words).SetString(words[2])
	return x
}

func answer(op string, words []string) (text string) {
	defer func() {
		if recover() != nil {
			text = "NaN"
		}
	}()
	x := number(words)
	show := func(z *big.Float) string { return fmt.Sprint(z.Text('p', 0), " ", int(z.Acc())) }
	switch op {
	case "round":
		return show(x)
	case "rational":
		r, _ := new(big.Rat).SetString(words[2])
		return show(empty(words).SetRat(r))
	case "float64":
		f, accuracy := x.Float64()
		return fmt.Sprint(math.Float64bits(f), int(accuracy))
	case "float32":
		f, accuracy := x.Float32()
		return fmt.Sprint(math.Float64bits(float64(f)), int(accuracy))
	case "text":
		digits, _ := strconv.Atoi(words[4])
		return x.Text(words[3][0], digits)
	case "compare":
		return fmt.Sprint(x.Cmp(number(words[3:])))
	case "sqrt":
		return new(big.Float).SetPrec(2000).Sqrt(x).Text('p', 0)
	}
	y, z := number(words[3:]), empty(words[6:])
	methods := map[string]func(x, y *big.Float) *big.Float{"add": z.Add, "subtract": z.Sub, "multiply": z.Mul, "divide": z.Quo}
	return show(methods[op](x, y))
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		fmt.Println(answer(words[0], words[1:]))
	}
}
