// Package fmt has an Errorf that formats nothing until its text is asked for, and printing without package os.
package fmt

import (
	"fmt"
	"reflect"
)

// write is a trap.
func write(text string)

func output(text string) (int, error) {
	write(text)
	return len(text), nil
}

func Print(args ...any) (int, error)                 { return output(fmt.Sprint(args...)) }
func Printf(format string, args ...any) (int, error) { return output(fmt.Sprintf(format, args...)) }

// Println needs no Go installed for strings, bools and the commonest integers.
func Println(args ...any) (int, error) {
	line := ""
	for at, arg := range args {
		if at > 0 {
			line += " "
		}
		switch value := arg.(type) {
		case string:
			line += value
		case bool:
			if value {
				line += "true"
			} else {
				line += "false"
			}
		case int:
			line += signed(int64(value))
		case int32:
			line += signed(int64(value))
		case int64:
			line += signed(value)
		case uint8:
			line += decimal(uint64(value))
		case uint32:
			line += decimal(uint64(value))
		case uint64:
			line += decimal(value)
		default:
			return output(fmt.Sprintln(args...))
		}
	}
	return output(line + "\n")
}

func signed(n int64) string {
	if n < 0 {
		return "-" + decimal(-uint64(n))
	}
	return decimal(uint64(n))
}

func decimal(n uint64) string {
	last := string(rune('0' + n%10))
	if n < 10 {
		return last
	}
	return decimal(n/10) + last
}

type wrapError struct {
	format  string
	plain   string // with %v for each %w
	args    []any
	wrapped []error
}

func (e *wrapError) Error() string { return fmt.Sprintf(e.plain, e.args...) }

// GotoolFormat is what a panic shows for the error.
func (e *wrapError) GotoolFormat() string { return e.format }

type wrapsOne struct{ wrapError }

func (e *wrapsOne) Unwrap() error { return e.wrapped[0] }

type wrapsSeveral struct{ wrapError }

func (e *wrapsSeveral) Unwrap() []error { return e.wrapped }

func Errorf(format string, args ...any) error {
	e := wrapError{format: format, plain: format, args: append([]any(nil), args...)}
	for at, next := 0, 0; at < len(format); at++ {
		if format[at] != '%' {
			continue
		}
		for at++; at < len(format) && format[at] != '%' && !isLetter(format[at]); at++ {
			if format[at] == '[' || format[at] == '*' {
				reflect.TypeOf(nil) // Which argument a verb takes is then more than we follow, so this is refused.
			}
		}
		if at == len(format) || format[at] == '%' {
			continue
		}
		if format[at] == 'w' && next < len(args) {
			if err, ok := args[next].(error); ok {
				e.wrapped, e.plain = append(e.wrapped, err), e.plain[:at]+"v"+e.plain[at+1:]
			}
		}
		next++
	}
	switch len(e.wrapped) {
	case 0:
		return &e
	case 1:
		return &wrapsOne{e}
	}
	return &wrapsSeveral{e}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
