// Package targets lets a run's readers know which files its writers will
// replace, so that no pipeline overwrites its own input.
package targets

import (
	"context"
	"fmt"
	"os"
)

// A Writer is a sink that replaces a file when it commits.
type Writer interface{ Target() string }

type key struct{}

// With returns a context that also knows the file at path, if there is one yet.
func With(ctx context.Context, path string) context.Context {
	info, err := os.Stat(path)
	if err != nil {
		return ctx
	}
	known, _ := ctx.Value(key{}).([]os.FileInfo)
	return context.WithValue(ctx, key{}, append([]os.FileInfo{info}, known...))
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
