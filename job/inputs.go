package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// An input is a manifest's entry for one file.
type input struct {
	Name   string `json:"name"`
	Path   string `json:"path,omitempty"`   // the real one, if the file is local
	Stream bool   `json:"stream,omitempty"` // standard input or a pipe
	state
	Shard string `json:"shard"`

	open func(context.Context) (io.ReadCloser, error) // nil in an entry read from a manifest
}

// A state is what tells cheaply that a file has not changed.
type state struct {
	Size    int64  `json:"size"`
	Version string `json:"version,omitempty"`
}

// A reading is an input as a task found it. The hash lets a job resume after its
// inputs were copied or restored, which changes their times.
type reading struct {
	state
	Hash string `json:"hash,omitempty"`
}

// survey lists the job's files, and returns the manifest that it would start with.
func (w *workspace) survey(ctx context.Context) (*manifest, error) {
	m := &manifest{Version: formatVersion}
	var err error
	if m.Settings, err = w.settings(); err != nil {
		return nil, err
	}
	if m.Inputs, err = w.list(ctx, w.Inputs); err != nil {
		return nil, err
	}
	if m.Inputs, err = w.Part.pick(m.Inputs); err != nil {
		return nil, err
	}
	indexes, against, err := w.splitAgainst()
	if err == nil && against != nil {
		m.Protected, err = w.list(ctx, against)
	}
	if err != nil {
		return nil, err
	}
	protected := m.Protected
	for _, saved := range indexes {
		m.Indexes, protected = append(m.Indexes, saved.ref()), slices.Concat(protected, saved.Inputs)
	}
	if w.IndexOnly {
		m.Inputs, m.Protected = nil, m.Inputs
	}
	if slices.ContainsFunc(m.Protected, func(in input) bool { return in.Stream }) {
		return nil, errors.New("a protected corpus is read once for each stage, so it cannot be standard input or a pipe")
	}
	for _, in := range slices.Concat(m.Inputs, m.Protected) {
		m.TextBytes += in.textBytes()
	}
	for _, saved := range indexes {
		for _, in := range saved.Inputs {
			m.TextBytes += in.textBytes()
		}
	}
	return m, checkDistinct(m.Inputs, protected)
}

// list expands arguments to files with their shards' names. None may be in the output.
func (w *workspace) list(ctx context.Context, args []string) ([]input, error) {
	if len(args) == 0 {
		return nil, errors.New("no input was named")
	}
	var inputs []input
	for _, arg := range args {
		found, err := w.Remote.Expand(ctx, arg)
		if err != nil {
			return nil, err
		}
		// A folder may hold the output: its files are no input of the same job.
		folder, _ := realPath(arg)
		holdsOutput := w.dir != "" && folder != w.dir && within(w.dir, folder)
		for _, file := range found {
			in := input{Name: file.Name, state: state{file.Size, file.Version}, open: file.Open}
			if in.Stream = file.Size < 0 && !in.remote(); !in.Stream && !in.remote() {
				if in.Path, err = realPath(file.Name); err != nil {
					return nil, err
				}
			}
			if w.dir == "" || in.Path == "" || !within(in.Path, w.dir) {
				inputs = append(inputs, in)
			} else if !holdsOutput || missing(w.path(manifestFile)) {
				return nil, fmt.Errorf("the output %s is or holds the input %s: name another folder", w.Output, in.Name)
			}
		}
	}
	if inputs == nil {
		return nil, fmt.Errorf("there is no input outside the output %s", w.Output)
	}
	nameShards(inputs, w.Format)
	return inputs, nil
}

func (in input) remote() bool { return in.Path == "" && strings.Contains(in.Name, "://") }

// identity is the same for two names of one file.
func (in input) identity() string {
	if in.Path != "" {
		return in.Path
	}
	return in.Name
}

func checkDistinct(inputs, protected []input) error {
	names := make(map[string]string, len(inputs))
	for _, in := range inputs {
		if first, twice := names[in.identity()]; twice && !in.remote() {
			return fmt.Errorf("%s and %s are the same file", first, in.Name)
		}
		names[in.identity()] = in.Name
	}
	for _, in := range protected {
		if name, both := names[in.identity()]; both {
			return fmt.Errorf("%s is both an input and protected, so all of it would go", name)
		}
	}
	return nil
}
