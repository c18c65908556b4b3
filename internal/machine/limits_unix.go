//go:build linux || darwin || freebsd

package machine

import (
	"math"
	"syscall"
)

// OpenFiles returns how many files the process may hold open.
func OpenFiles() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

// FreeSpace returns how many bytes may yet be written under a folder.
func FreeSpace(dir string) (bytes int64, known bool) {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil {
		return 0, false
	}
	return int64(disk.Bavail) * int64(disk.Bsize), true //nolint:unconvert // the types differ between systems
}
