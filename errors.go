package refinedweb

import (
	"fmt"
	"runtime/debug"
)

// A DamageError is the failure of a run on a damaged input file.
type DamageError struct {
	File string
	Err  error
}

func (e *DamageError) Error() string { return "damaged input: " + e.Err.Error() }

// Unwrap returns the cause.
func (e *DamageError) Unwrap() error { return e.Err }

// A SettingsError is a mistake in the settings that shows only once documents
// are read, such as a misspelt field. Every input would meet it, so a job stops
// at the first.
type SettingsError struct{ Err error }

func (e *SettingsError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *SettingsError) Unwrap() error { return e.Err }

func stageError(stage string, err error) error { return fmt.Errorf("%s: %w", stage, err) }

// recoverTo, when deferred, turns a panic into an error.
func recoverTo(err *error) {
	if p := recover(); p != nil {
		*err = panicError(p)
	}
}

func panicError(p any) error { return fmt.Errorf("panic: %v\n%s", p, debug.Stack()) }
