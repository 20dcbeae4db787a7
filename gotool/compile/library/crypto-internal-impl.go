// Package impl keeps no record of the implementations that Go's own tests switch between.
package impl

func Register(pkg, name string, available *bool) {}
