// Package godebug leaves every setting at its default.
package godebug

type Setting struct{ name string }

func New(name string) *Setting         { return &Setting{name} }
func Setting_Value(s *Setting) string  { return "" }
func Setting_IncNonDefault(s *Setting) {}
