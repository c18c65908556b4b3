// Package cli holds what the refinedweb command shares with users' own commands.
package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usage marks an error as the fault of the command line. It leaves nil alone.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Exit ends the process: with status 0 for nil, 2 for bad usage, and else 1.
func Exit(err error) {
	if err == nil {
		os.Exit(0)
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", filepath.Base(os.Args[0]), display.Safe(remote.Redact(err.Error())))
	if _, ok := errors.AsType[usageError](err); ok {
		os.Exit(2)
	}
	os.Exit(1)
}
