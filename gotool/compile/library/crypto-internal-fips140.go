// Package fips140 turns off the self-tests and the service indicator of Go's cryptographic module.
package fips140

var Enabled bool

func CAST(name string, test func() error) {}
func PCT(name string, test func() error)  {}
func RecordApproved()                     {}
func RecordNonApproved()                  {}
