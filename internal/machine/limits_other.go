//go:build !linux && !darwin && !freebsd

package machine

import "math"

// OpenFiles returns how many files the process may hold open.
func OpenFiles() int { return math.MaxInt32 }

// FreeSpace returns how many bytes may yet be written under a folder.
func FreeSpace(string) (bytes int64, known bool) { return 0, false }
