//go:build !unix

package testkit

import "testing"

// Fenced returns plain memory on a system that has no mmap.
func Fenced(_ testing.TB, size int) []byte { return make([]byte, size) }
