// Package fmt has an Errorf whose result can be returned, compared and unwrapped. Asking for its text is refused.
package fmt

import "fmt"

type wrapError struct {
	format  string
	args    []any
	wrapped []error
}

func (e *wrapError) Error() string { return fmt.Sprintf(e.format, e.args...) }

// GotoolFormat is what a panic shows for the error.
func (e *wrapError) GotoolFormat() string { return e.format }

type wrapsOne struct{ wrapError }

func (e *wrapsOne) Unwrap() error { return e.wrapped[0] }

type wrapsSeveral struct{ wrapError }

func (e *wrapsSeveral) Unwrap() []error { return e.wrapped }

func Errorf(format string, args ...any) error {
	e := wrapError{format: format, args: args}
	for at, next := 0, 0; at < len(format); at++ {
		if format[at] != '%' {
			continue
		}
		for at++; at < len(format) && format[at] != '%' && !isLetter(format[at]); at++ {
			if format[at] == '[' || format[at] == '*' {
				fmt.Sprintf(format) // which argument a verb takes is then more than we follow
			}
		}
		if at == len(format) || format[at] == '%' {
			continue
		}
		if format[at] == 'w' && next < len(args) {
			if err, ok := args[next].(error); ok {
				e.wrapped = append(e.wrapped, err)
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
