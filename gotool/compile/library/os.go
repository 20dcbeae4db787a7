// Package os gives a program an empty environment.
package os

func Getenv(name string) string            { return "" }
func LookupEnv(name string) (string, bool) { return "", false }
