//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"syscall"
)

// Rename is [os.Rename] without its look at the new name, which is one more
// request to a shared file system for each file.
func Rename(from, to string) error {
	err := syscall.Rename(from, to)
	for errors.Is(err, syscall.EINTR) {
		err = syscall.Rename(from, to)
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}
