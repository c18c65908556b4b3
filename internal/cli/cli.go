// Package cli holds what the refinedweb command shares with users' own commands.
package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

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
	fmt.Fprintf(os.Stderr, "%s: %s\n", filepath.Base(os.Args[0]), display.Safe(redact(err.Error())))
	if errors.As(err, new(usageError)) {
		os.Exit(2)
	}
	os.Exit(1)
}

// redact takes the user and the query, which may be secrets, out of the URLs in
// a message, also those that were mistaken for a path.
func redact(message string) string {
	url := regexp.MustCompile(`(?i)\b((?:https?|s3):/+)(?:[^/\s]*@)?([^\s?"]*)(?:\?[^\s"]*[^\s":])?`)
	return url.ReplaceAllString(message, "$1$2")
}
