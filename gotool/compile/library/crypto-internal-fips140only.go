// Package fips140only never restricts the algorithms that may be used.
package fips140only

var Enabled bool

func Enforced() bool { return false }
