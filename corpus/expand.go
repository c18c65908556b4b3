package corpus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Expand returns the inputs that args name, in their order: files, folders,
// globs (in which ** stands for any folders), and "-" for standard input.
//
// The files of a folder or glob come sorted by path, without hidden files and
// the likes of README. The output folder of a finished job
// stands for its data/. An argument that gives no file is an error.
func Expand(args ...string) ([]Input, error) {
	if len(args) == 0 {
		return nil, errors.New("no input was named")
	}
	var inputs []Input
	for _, arg := range args {
		found, err := expand(arg)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(found, func(a, b Input) int {
			return strings.Compare(filepath.ToSlash(a.Name), filepath.ToSlash(b.Name))
		})
		inputs = append(inputs, slices.CompactFunc(found, func(a, b Input) bool { return a.Name == b.Name })...)
	}
	return inputs, nil
}

func expand(arg string) ([]Input, error) {
	if arg == "-" {
		return []Input{{Name: "-", Size: -1, Open: openStdin}}, nil
	}
	var l listing
	switch _, err := os.Stat(arg); {
	case err == nil:
		if err = l.add(arg, nil); err == nil && len(l) == 0 {
			err = fmt.Errorf("%s: the folder holds no data files", arg)
		}
		return l, err
	case strings.Contains(arg, "://"):
		return nil, errors.New("an input is a URL, which needs package corpus/remote")
	case !strings.ContainsAny(arg, "*?["):
		return nil, err
	}
	matches, err := glob(filepath.Clean(arg))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", arg, err)
	}
	for _, path := range matches {
		if err := l.add(path, nil); err != nil {
			return nil, err
		}
	}
	if len(l) == 0 {
		return nil, fmt.Errorf("%s: the pattern matches no data files", arg)
	}
	return l, nil
}

// glob is [filepath.Glob] with **, and with wildcards that match only data.
// Nor does it pass over a folder that it cannot read.
func glob(pattern string) ([]string, error) {
	if !strings.ContainsAny(pattern[len(filepath.VolumeName(pattern)):], "*?[") {
		return existing([]string{pattern}, ""), nil
	}
	dirs, err := glob(filepath.Dir(pattern))
	base := filepath.Base(pattern)
	if err != nil || !strings.ContainsAny(base, "*?[") {
		return existing(dirs, base), err
	}
	var matches []string
	for i := 0; i < len(dirs); i++ {
		if !isDir(dirs[i]) {
			continue
		}
		entries, err := os.ReadDir(dirs[i])
		if err != nil {
			return nil, err
		}
		if base == "**" {
			matches = append(matches, dirs[i])
		}
		shards, _ := shardsOf(dirs[i]) // a pattern takes the shards that there are
		for _, entry := range entries {
			path := filepath.Join(dirs[i], entry.Name())
			switch ok, err := filepath.Match(base, entry.Name()); {
			case err != nil:
				return nil, err
			case !ok || !isData(entry.Name()) && base[0] != '.':
			case shards != dirs[i] && shards != path:
			case base != "**":
				matches = append(matches, path)
			case entry.IsDir():
				dirs = append(dirs, path)
			}
		}
	}
	return matches, nil
}

// existing returns dir/name for each of dirs that has it.
func existing(dirs []string, name string) (paths []string) {
	for _, dir := range dirs {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

type listing []Input

// add lists a file, or all below a folder. Links are followed, since download
// caches are made of them, but not back into one of the parents.
func (l *listing) add(path string, parents []fs.FileInfo) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		*l = append(*l, Input{path, info.Size(), info.ModTime().UTC().Format(time.RFC3339Nano), openFile(path)})
		return nil
	case !info.IsDir():
		if parents == nil { // a pipe is read only if asked for
			*l = append(*l, Input{path, -1, "", openFile(path)})
		}
		return nil
	case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		return nil
	}
	parents = append(parents, info)
	if data, err := shardsOf(path); err != nil {
		// It fails on opening, so that a job can leave out its own output first.
		*l = append(*l, Input{Name: path, Open: func(context.Context) (io.ReadCloser, error) { return nil, err }})
		return nil
	} else if data != path {
		return l.add(data, parents)
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && isData(entry.Name()) {
			err = l.add(filepath.Join(path, entry.Name()), parents)
		}
	}
	return err
}

// shardsOf returns dir, or its data/ if it is the output of a job, whose other
// folders hold rejected documents and the like.
func shardsOf(dir string) (string, error) {
	has := func(name string) bool { return existing([]string{dir}, name) != nil }
	switch data := filepath.Join(dir, "data"); {
	case has("index/index.json") && has("report.json"):
		return data, errors.New("it is a saved index, which holds no documents")
	case has("job/manifest.json") && !has("report.json"):
		return data, errors.New("it is the output of an unfinished job")
	case has("report.json") && (has("job/manifest.json") || has("report.html") && has("urls")):
		return data, nil
	}
	return dir, nil
}

// isData reports whether a name is neither hidden nor one that sets of data are
// known to carry along. Any other is read, and so fails loudly if it is no data.
func isData(name string) bool {
	name = strings.ToLower(name)
	if name[0] == '.' || strings.HasPrefix(name, "_started_") || strings.HasPrefix(name, "_committed_") {
		return false
	}
	switch filepath.Ext(strings.TrimSuffix(name, ".gz")) {
	case ".md", ".rst", ".py", ".yaml", ".yml", ".md5", ".sha1", ".sha256", ".sha512", ".crc", ".cdx", ".cdxj":
		return false
	}
	switch strings.TrimSuffix(name, ".txt") {
	case "readme", "license", "licence", "copying", "notice", "citation", "citation.cff",
		"checksum", "checksums", "md5sum", "md5sums", "sha1sums", "sha256sum", "sha256sums", "sha512sums",
		"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json",
		"_success", "_metadata", "_common_metadata", "_temporary", "__macosx", "__pycache__", "thumbs.db", "desktop.ini":
		return false
	}
	return true
}

func openFile(path string) func(context.Context) (io.ReadCloser, error) {
	return func(context.Context) (io.ReadCloser, error) {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		return f, nil
	}
}

// openStdin reads through a pipe, since a read of standard input itself cannot
// be interrupted when the run ends.
func openStdin(ctx context.Context) (io.ReadCloser, error) {
	r, w := io.Pipe()
	stdin := os.Stdin
	go func() {
		defer context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })()
		_, err := io.CopyBuffer(w, struct{ io.Reader }{stdin}, make([]byte, 64<<10))
		w.CloseWithError(err)
	}()
	return r, nil
}
