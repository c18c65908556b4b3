// Package reuse resizes the buffers that hot loops keep from one call to the next.
package reuse

import "slices"

// Resized returns n elements of no particular value, in the memory of buf if it has room.
func Resized[T any](buf []T, n int) []T { return slices.Grow(buf[:0], n)[:n] }

// Zeroed returns n zeros, in the memory of buf if it has room.
func Zeroed[T any](buf []T, n int) []T { return append(buf[:0], make([]T, n)...) }
