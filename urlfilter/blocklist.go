package urlfilter

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// A Blocklist describes a loaded blocklist, for a summary or a report.
type Blocklist struct {
	Path string `json:"path"`
	// SHA256 is the file's hash. For a folder it covers the names and the
	// contents of the lists that were read.
	SHA256 string `json:"sha256"`
	// Entries counts the domains and URLs read, repeated ones too.
	Entries int `json:"entries"`
	// Skipped counts the lines of UT1 lists that are not entries.
	Skipped int `json:"skipped,omitempty"`
	// Parts counts the files that hold a piece of a list, as domains.0 does.
	Parts int `json:"parts,omitempty"`
	// Categories are the wanted UT1 categories that have domains, and Missing
	// those that have none. Both are empty for a plain list.
	Categories []string `json:"categories,omitempty"`
	Missing    []string `json:"missing,omitempty"`
}

// maxUnpacked bounds what one compressed file may grow to. All of UT1 is a
// twentieth of it.
const maxUnpacked = 4 << 30

// A loader reads one blocklist. UT1 keeps its lists as CATEGORY/domains and
// CATEGORY/urls; they are read where they are, and nothing is unpacked.
type loader struct {
	sites   siteBuilder
	wanted  []string       // a category's index is its tag
	found   map[string]int // domains read for each category seen; nil for a plain list
	skipped int
	parts   map[listName]map[int][]byte // the pieces of split lists, by their numbers
}

func loadBlocklist(name string, categories []string) (siteSet, Blocklist, error) {
	var l loader
	for _, category := range categories {
		if category = strings.ToLower(category); !slices.Contains(l.wanted, category) {
			l.wanted = append(l.wanted, category)
		}
	}
	sum := sha256.New()
	if err := l.read(name, sum); err != nil {
		return siteSet{}, Blocklist{}, err
	}
	parts, err := l.readParts()
	if err != nil {
		return siteSet{}, Blocklist{}, err
	}
	if l.sites.entries == 0 {
		return siteSet{}, Blocklist{}, l.whyEmpty()
	}
	about := Blocklist{Path: name, SHA256: hex.EncodeToString(sum.Sum(nil)), Entries: l.sites.entries, Skipped: l.skipped, Parts: parts}
	for _, category := range l.wanted {
		if l.found[category] > 0 {
			about.Categories = append(about.Categories, category)
		} else if l.found != nil {
			about.Missing = append(about.Missing, category)
		}
	}
	set := l.sites.build()
	set.tags = l.wanted
	return set, about, nil
}

func (l *loader) whyEmpty() error {
	switch {
	case l.found == nil:
		return errors.New("the list has no entries")
	case len(l.found) == 0:
		return errors.New("found no CATEGORY/domains file, as UT1 has them")
	}
	return fmt.Errorf("found no entries in the categories %v; there are lists for %v", l.wanted, slices.Sorted(maps.Keys(l.found)))
}

// read tells the kinds of blocklist apart by their content, not their name.
func (l *loader) read(name string, sum io.Writer) error {
	file, err := os.Open(name)
	if err != nil {
		return errors.Unwrap(err) // the caller names the file
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return l.readTree(os.DirFS(name), filepath.Base(name), sum)
	}
	r, err := decompress(io.TeeReader(file, sum))
	if err != nil {
		return err
	}
	switch head, _ := r.Peek(262); {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		var archive *zip.Reader
		if archive, err = zip.NewReader(file, info.Size()); err == nil {
			err = l.readTree(archive, "", io.Discard)
		}
	case len(head) == 262 && string(head[257:]) == "ustar":
		err = l.readTar(tar.NewReader(r))
	default:
		err = l.sites.readList(r, 0, func(err error) error { return err })
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, r) // completes the hash, and checks gzip's
	return err
}

func (l *loader) readTar(archive *tar.Reader) error {
	l.found = map[string]int{}
	for {
		header, err := archive.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if list, ok := l.wants(header.Name); ok && header.Typeflag == tar.TypeReg {
			if err := l.readFile(archive, list); err != nil {
				return fmt.Errorf("%s: %w", header.Name, err)
			}
		}
	}
}

// readTree reads the lists in a folder called root, or up to three below it.
func (l *loader) readTree(tree fs.FS, root string, sum io.Writer) error {
	l.found = map[string]int{}
	for _, pattern := range []string{"*", "*/*", "*/*/*", "*/*/*/*"} {
		names, err := fs.Glob(tree, pattern)
		if err != nil {
			return err
		}
		for _, name := range names {
			list, ok := l.wants(path.Join(root, name))
			if !ok {
				continue
			}
			file, err := tree.Open(name)
			if err != nil {
				return err
			}
			fmt.Fprintf(sum, "\x00%s/%s\x00", list.category, path.Base(name))
			err = l.readFile(io.TeeReader(file, sum), list)
			file.Close()
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// decompress returns r's content, whether it is gzipped or not.
func decompress(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	if head, _ := buffered.Peek(2); string(head) != "\x1f\x8b" {
		return buffered, nil
	}
	unpacked, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	return bufio.NewReaderSize(io.MultiReader(io.LimitReader(unpacked, maxUnpacked), exhausted{unpacked}), 64<<10), nil
}

// exhausted fails unless its reader is at its end.
type exhausted struct{ io.Reader }

func (e exhausted) Read(p []byte) (int, error) {
	if n, err := e.Reader.Read(p); n == 0 {
		return 0, err
	}
	return 0, fmt.Errorf("it unpacks to more than %d GiB", maxUnpacked>>30)
}
