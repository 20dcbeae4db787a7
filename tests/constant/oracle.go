// Evaluates one expression a line, in postfix, with go/constant, and prints its short and exact forms.
package main

import (
	"bufio"
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"os"
	"strings"
)

var operators = map[string]token.Token{
	"+": token.ADD, "-": token.SUB, "*": token.MUL, "/": token.QUO, "//": token.QUO_ASSIGN, "%": token.REM,
	"&": token.AND, "|": token.OR, "^": token.XOR, "&^": token.AND_NOT, "<": token.LSS, "==": token.EQL,
}

var literals = map[byte]token.Token{'n': token.INT, 'f': token.FLOAT, 'i': token.IMAG, 's': token.STRING}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var stack []constant.Value
		for _, word := range strings.Fields(lines.Text()) {
			op, found := operators[word]
			if !found {
				stack = append(stack, constant.MakeFromLiteral(word[1:], literals[word[0]], 0))
				continue
			}
			x, y := stack[len(stack)-2], stack[len(stack)-1]
			if op.Precedence() == token.EQL.Precedence() {
				x = constant.MakeBool(constant.Compare(x, op, y))
			} else {
				x = constant.BinaryOp(x, op, y)
			}
			stack = append(stack[:len(stack)-2], x)
		}
		value := stack[0]
		fmt.Print(value, "\t", value.ExactString())
		if value.Kind() == constant.Float {
			narrow, _ := constant.Float32Val(value)
			wide, _ := constant.Float64Val(value)
			fmt.Print("\t", math.Float64bits(float64(narrow)), "\t", math.Float64bits(wide), "\t", constant.ToInt(value))
		}
		fmt.Println()
	}
}
