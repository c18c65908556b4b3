// Package targets lets a run's readers know which files its writers will
// replace, so that no pipeline overwrites its own input.
package targets

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A writer is a sink that replaces a file when it commits, unless its Target is "".
type writer interface{ Target() string }

type key struct{}

// With returns a context that also knows the existing files that sinks will
// replace, and an error if two of them would write the same.
func With[Sink any](ctx context.Context, sinks []Sink) (context.Context, error) {
	known, _ := ctx.Value(key{}).([]os.FileInfo)
	taken := map[string]bool{}
	for _, sink := range sinks {
		file, ok := any(sink).(writer)
		if !ok || file.Target() == "" {
			continue
		}
		path, _ := filepath.Abs(file.Target()) // if that fails, so will the sink
		if taken[path] {
			return ctx, fmt.Errorf("two sinks would write %s: use one for both, or two files", file.Target())
		}
		taken[path] = true
		if info, err := os.Stat(path); err == nil {
			known = append(slices.Clip(known), info)
		}
	}
	return context.WithValue(ctx, key{}, known), nil
}

// Check fails if the input at path is a file that the run will replace.
func Check(ctx context.Context, path string) error {
	known, _ := ctx.Value(key{}).([]os.FileInfo)
	for _, target := range known {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, target) {
			return fmt.Errorf("the run would overwrite this input with its output %s: write to another file", target.Name())
		}
	}
	return nil
}
