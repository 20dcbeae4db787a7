// Package errors has the parts of package errors that need no reflection.
package errors

type errorString struct{ text string }

func (e *errorString) Error() string { return e.text }

func New(text string) error { return &errorString{text} }

func Unwrap(err error) error {
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		return wrapper.Unwrap()
	}
	return nil
}

func Is(err, target error) bool {
	if err == nil || target == nil {
		return err == target
	}
	if isComparable(target) && err == target {
		return true
	}
	if own, ok := err.(interface{ Is(error) bool }); ok && own.Is(target) {
		return true
	}
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range several.Unwrap() {
			if Is(each, target) {
				return true
			}
		}
	}
	return Is(Unwrap(err), target)
}

// isComparable is a trap.
func isComparable(value any) bool
