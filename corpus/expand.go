package corpus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Listing is the files that some arguments name.
type Listing struct {
	Inputs []Input
	// LeftOut names the files and folders that a folder or a wildcard took in,
	// but that are no data: hidden ones, README and the like.
	LeftOut []string
}

// Expand returns the inputs that args name, in their order: files, folders,
// globs (in which ** stands for any folders), and "-" for standard input.
//
// The files of a folder or glob come sorted by path, without hidden files and
// the likes of README. The output folder of a finished job stands for its data/.
// An argument that gives no file is an error.
func Expand(args ...string) ([]Input, error) {
	listing, err := List(args...)
	return listing.Inputs, err
}

// List is like [Expand], and also says what it left out.
func List(args ...string) (Listing, error) {
	if len(args) == 0 {
		return Listing{}, errors.New("no input was named")
	}
	var all Listing
	for _, arg := range args {
		var found Listing
		if err := found.addArgument(arg); err != nil {
			return Listing{}, err
		}
		found.sort()
		all.Inputs = append(all.Inputs, found.Inputs...)
		all.LeftOut = append(all.LeftOut, found.LeftOut...)
	}
	return all, nil
}

// sort also removes the doubles that ** gives.
func (l *Listing) sort() {
	slices.SortFunc(l.Inputs, func(a, b Input) int {
		return strings.Compare(filepath.ToSlash(a.Name), filepath.ToSlash(b.Name))
	})
	l.Inputs = slices.CompactFunc(l.Inputs, func(a, b Input) bool { return a.Name == b.Name })
	slices.Sort(l.LeftOut)
	l.LeftOut = slices.Compact(l.LeftOut)
}

func (l *Listing) addArgument(arg string) error {
	if arg == "-" {
		stdin := io.NopCloser(os.Stdin)
		l.Inputs = append(l.Inputs, streamInput(arg, func() (io.ReadCloser, error) { return stdin, nil }))
		return nil
	}
	info, err := os.Stat(arg)
	nothing := "the folder holds no data files"
	switch {
	case err == nil && !info.IsDir() && !info.Mode().IsRegular():
		l.Inputs = append(l.Inputs, streamInput(arg, func() (io.ReadCloser, error) { return os.Open(arg) }))
	case err == nil:
		err = l.addPath(arg)
	case strings.Contains(arg, "://"):
		err = errors.New("an input is a URL, which needs package corpus/remote")
	case strings.ContainsAny(arg, "*?[{"):
		nothing = "the pattern matches no data files"
		err = l.addGlob(arg)
	}
	if err == nil && len(l.Inputs) == 0 {
		return fmt.Errorf("%s: %s", arg, nothing)
	}
	return err
}

// addPath lists a file, or all below a folder. It follows links, since download
// caches are made of them.
func (l *Listing) addPath(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		l.Inputs = append(l.Inputs, fileInput(path, info))
		return nil
	case !info.IsDir(): // a pipe is read only if it is named
		l.LeftOut = append(l.LeftOut, path)
		return nil
	}
	data, err := localDataFolder(path)
	if err != nil {
		l.addUnreadable(path, err)
		return nil
	}
	if data != "" {
		return l.addPath(filepath.Join(path, data))
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		if !isLocalData(child, entry) {
			l.LeftOut = append(l.LeftOut, child)
		} else if err := l.addPath(child); err != nil {
			return err
		}
	}
	return nil
}

// addUnreadable adds a folder that fails on opening rather than now, so that a
// job can leave out its own output first.
func (l *Listing) addUnreadable(name string, err error) {
	open := func(context.Context) (io.ReadCloser, error) { return nil, err }
	l.Inputs = append(l.Inputs, Input{Name: name, Open: open})
}

func (l *Listing) addGlob(arg string) error {
	base, pattern := doublestar.SplitPattern(path.Clean(filepath.ToSlash(arg)))
	view := globView{FS: os.DirFS(base), base: base, pattern: pattern, listing: l}
	matches, err := doublestar.Glob(view, pattern, doublestar.WithFailOnIOErrors())
	if err != nil {
		return fmt.Errorf("%s: %w", arg, err)
	}
	for _, match := range matches {
		if err := l.addPath(filepath.Join(base, match)); err != nil {
			return err
		}
	}
	return nil
}

// A globView is a tree in which wildcards see only data.
type globView struct {
	fs.FS
	base, pattern string
	listing       *Listing
}

func (v globView) Stat(name string) (fs.FileInfo, error) { return fs.Stat(v.FS, name) }

func (v globView) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(v.FS, dir)
	data, _ := localDataFolder(filepath.Join(v.base, dir)) // a pattern takes the shards that there are
	dataAbove, _ := localDataFolder(filepath.Join(v.base, dir, ".."))
	parts := strings.Split(v.pattern, "/")
	wantsHidden := strings.Contains("/"+v.pattern, "/.")
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		name := path.Join(dir, entry.Name())
		local := filepath.Join(v.base, name)
		switch {
		case slices.Contains(parts, entry.Name()): // it is asked for by name
			return false
		case data != "":
			return !strings.HasPrefix(data+"/", entry.Name()+"/")
		case strings.HasPrefix(dataAbove, path.Base(dir)+"/"):
			return dataAbove != path.Base(dir)+"/"+entry.Name()
		case isLocalData(local, entry), wantsHidden && entry.Name()[0] == '.':
			return false
		case doublestar.MatchUnvalidated(v.pattern, name), entry.IsDir() && wouldEnter(parts, name):
			v.listing.LeftOut = append(v.listing.LeftOut, local)
		}
		return true
	}), err
}

// wouldEnter reports whether the pattern made of parts looks inside a folder.
func wouldEnter(parts []string, dir string) bool {
	for end := 1; end < len(parts); end++ {
		if doublestar.MatchUnvalidated(path.Join(parts[:end]...), dir) {
			return true
		}
	}
	return false
}

// ListTree is [List] for a folder of a store that names all its files at once,
// as S3 does. The name of each file is folder, which ends in a slash, and then
// its path. Unless pattern is empty, a file's path or folder must match it.
func ListTree(folder, pattern string, files []Input) (Listing, error) {
	if !doublestar.ValidatePattern(pattern) {
		return Listing{}, doublestar.ErrBadPattern
	}
	paths := map[string]bool{}
	for _, file := range files {
		for name := strings.TrimPrefix(file.Name, folder); !paths[name]; name = path.Dir(name) {
			paths[name] = true
		}
	}
	var l Listing
	for _, file := range files {
		name := strings.TrimPrefix(file.Name, folder)
		if pattern == "" || doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name) {
			l.addFromTree(file, folder, paths, pattern != "")
		}
	}
	l.sort()
	return l, nil
}

// addFromTree follows the path of a file down, as addPath would.
func (l *Listing) addFromTree(file Input, folder string, paths map[string]bool, matched bool) {
	dir := ""
	for rest := strings.TrimPrefix(file.Name, folder); rest != ""; {
		data, err := dataFolder(func(name string) bool { return paths[dir+name] })
		if err != nil && !matched {
			l.addUnreadable(folder+dir, err)
			return
		}
		name, below, isDir := strings.Cut(rest, "/")
		switch {
		case data != "" && name != data:
			return
		case !isData(name, isDir):
			l.LeftOut = append(l.LeftOut, folder+dir+name)
			return
		case !isDir:
			l.Inputs = append(l.Inputs, file)
		}
		dir += name + "/"
		rest = below
	}
}
