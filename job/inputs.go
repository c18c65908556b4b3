package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/job/internal/filename"
)

// An input is a manifest's entry for one file.
type input struct {
	// Name is the one that it had when the job began, and that the output uses.
	Name   string `json:"name"`
	Path   string `json:"path,omitempty"`   // the real one, if the file is local
	URL    string `json:"url,omitempty"`    // on a mirror, if the file has moved to one
	Stream bool   `json:"stream,omitempty"` // standard input or a pipe
	state
	Shard    string `json:"shard"`
	Argument int    `json:"argument,omitempty"` // the index of the one that named it

	// These are unset in an entry read from a manifest.
	listed string // see corpus.Input.Listed
	open   func(context.Context) (io.ReadCloser, error)
}

// A state is what tells cheaply that a file has not changed.
type state struct {
	Size    int64  `json:"size"`
	Version string `json:"version,omitempty"`
}

func (in input) file() corpus.Input {
	return corpus.Input{Name: in.Name, Size: in.Size, Version: in.Version, Open: in.open}
}

func files(inputs []input) []corpus.Input {
	all := make([]corpus.Input, len(inputs))
	for i, in := range inputs {
		all[i] = in.file()
	}
	return all
}

func isStream(in input) bool { return in.Stream }

// location returns where the file is now. It is the same for two names of one file.
func (in input) location() string { return cmp.Or(in.Path, in.URL, in.Name) }

func (in input) isRemote() bool { return in.Path == "" && strings.Contains(in.location(), "://") }

// isAt reports whether a file that was just listed is where an old entry had it.
func (in input) isAt(old input) bool {
	return in.location() == old.location() || in.Name == old.Name && in.isRemote() == old.isRemote() && old.URL == ""
}

// mirrors reports whether a listing gave the same path for both, under two bases.
func (in input) mirrors(old input) bool {
	escaped := (&url.URL{Path: in.listed}).EscapedPath()
	name := "/" + filepath.ToSlash(old.Name)
	return in.listed != "" && (strings.HasSuffix(name, "/"+in.listed) || strings.HasSuffix(name, "/"+escaped))
}

// survey lists the job's files, and returns the manifest that it would start
// with, but for the batches.
func (w *workspace) survey(ctx context.Context) (*manifest, error) {
	settings, err := w.settings()
	if err != nil {
		return nil, err
	}
	m := &manifest{Version: formatVersion, Release: Release(), Settings: settings, Stages: map[string]StageVersion{}}
	for _, s := range w.stages {
		m.Stages[s.Name()] = StageVersion{s.info.Version, Release()}
	}
	m.Inputs, err = w.list(ctx, m, w.Inputs)
	if err != nil {
		return nil, err
	}
	m.Inputs, err = w.Part.pick(m.Inputs)
	if err != nil {
		return nil, err
	}
	indexes, against, err := w.sortAgainst()
	if err != nil {
		return nil, err
	}
	if against != nil {
		m.Protected, err = w.list(ctx, m, against)
		if err != nil {
			return nil, err
		}
	}
	protected := m.Protected
	for _, saved := range indexes {
		m.Indexes = append(m.Indexes, saved.ref())
		protected = slices.Concat(protected, saved.Inputs)
	}
	w.indexes = indexes
	if w.IndexOnly {
		m.Protected = m.Inputs
		m.Inputs = nil
	}
	if slices.ContainsFunc(m.Protected, isStream) {
		return nil, errors.New("a protected corpus is read once for each stage, so it cannot be standard input or a pipe")
	}
	return m, checkDistinct(m.Inputs, protected)
}

// list expands arguments to files with their shards' names, and notes in m what
// it leaves out. No file may be in the output.
func (w *workspace) list(ctx context.Context, m *manifest, args []string) ([]input, error) {
	if len(args) == 0 {
		return nil, errors.New("no input was named")
	}
	var inputs []input
	for argument, arg := range args {
		found, err := w.Remote.List(ctx, arg)
		if err != nil {
			return nil, err
		}
		for _, name := range found.LeftOut {
			m.LeftOut = m.LeftOut.with(name)
		}
		// A folder may hold the output: its files are no input of the same job.
		folder, _ := realPath(arg)
		holdsOutput := w.dir != "" && folder != w.dir && within(w.dir, folder)
		for _, file := range found.Inputs {
			in, err := newInput(file, argument)
			switch {
			case err != nil:
				return nil, err
			case w.dir == "" || in.Path == "" || !within(in.Path, w.dir):
				inputs = append(inputs, in)
			case !holdsOutput || isMissing(w.path(manifestFile)):
				return nil, fmt.Errorf("the output %s is or holds the input %s: name another folder", w.Output, in.Name)
			}
		}
	}
	if inputs == nil {
		return nil, fmt.Errorf("there is no input outside the output %s", w.Output)
	}
	for i, shard := range filename.Shards(files(inputs), w.Format, w.all.Columns) {
		inputs[i].Shard = shard
	}
	return inputs, nil
}

func newInput(file corpus.Input, argument int) (in input, err error) {
	in = input{Name: file.Name, state: state{file.Size, file.Version}, Argument: argument, listed: file.Listed, open: file.Open}
	switch {
	case in.isRemote():
	case file.Size < 0:
		in.Stream = true
	default:
		in.Path, err = realPath(file.Name)
	}
	return in, err
}

func checkDistinct(inputs, protected []input) error {
	names := make(map[string]string, len(inputs))
	for _, in := range inputs {
		if first, twice := names[in.location()]; twice && !in.isRemote() {
			return fmt.Errorf("%s and %s are the same file", first, in.Name)
		}
		names[in.location()] = in.Name
	}
	for _, in := range protected {
		if name, both := names[in.location()]; both {
			return fmt.Errorf("%s is both an input and protected, so all of it would go", name)
		}
	}
	return nil
}
