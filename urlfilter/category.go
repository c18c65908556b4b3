package urlfilter

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A listName is one list of UT1, such as adult/domains.
type listName struct {
	category string
	kind     string // domains or urls
}

// A listFile holds a list, or one piece of it. UT1's mirrors split large lists
// by bytes, so a line may lie across two pieces.
type listFile struct {
	listName
	part int // or whole
}

const whole = -1

var listFileName = regexp.MustCompile(`^(domains|urls)(?:\.gz)?(?:\.(\d{1,4}))?(?:\.gz)?$`)

// wants reports whether the file belongs to a list of a wanted category.
func (l *loader) wants(name string) (listFile, bool) {
	name = strings.ToLower(name)
	match := listFileName.FindStringSubmatch(path.Base(name))
	if match == nil {
		return listFile{}, false
	}
	file := listFile{listName{category: path.Base(path.Dir(name)), kind: match[1]}, whole}
	if number, err := strconv.Atoi(match[2]); err == nil {
		file.part = number
	}
	l.found[file.category] += 0
	return file, slices.Contains(l.wanted, file.category)
}

// readFile reads a whole list at once. It keeps a piece for readParts, as an
// archive may hold the pieces in any order.
func (l *loader) readFile(r io.Reader, file listFile) error {
	if file.part == whole {
		return l.readCategory(r, file.listName)
	}
	piece, err := io.ReadAll(r)
	if l.parts == nil {
		l.parts = map[listName]map[int][]byte{}
	}
	if l.parts[file.listName] == nil {
		l.parts[file.listName] = map[int][]byte{}
	}
	l.parts[file.listName][file.part] = piece
	return err
}

// readParts reads the lists that came in pieces, and returns the number of pieces.
func (l *loader) readParts() (count int, err error) {
	byName := func(a, b listName) int {
		return cmp.Or(cmp.Compare(a.category, b.category), cmp.Compare(a.kind, b.kind))
	}
	for _, list := range slices.SortedFunc(maps.Keys(l.parts), byName) {
		var pieces []io.Reader
		numbers := slices.Sorted(maps.Keys(l.parts[list]))
		for i, number := range numbers {
			if number != i {
				return 0, fmt.Errorf("%s/%s.%d is missing, and later pieces are there", list.category, list.kind, i)
			}
			pieces = append(pieces, bytes.NewReader(l.parts[list][number]))
		}
		if err := l.readCategory(io.MultiReader(pieces...), list); err != nil {
			return 0, fmt.Errorf("%s/%s, in %d pieces: %w", list.category, list.kind, len(pieces), err)
		}
		count += len(pieces)
	}
	return count, nil
}

// readCategory passes over the odd bad line, which users of a published list
// cannot mend, but not over a file that is mostly such lines.
func (l *loader) readCategory(file io.Reader, list listName) error {
	r, err := decompress(file)
	if err != nil {
		return err
	}
	before := l.sites.entries
	var bad int
	var firstBad error
	err = l.sites.readList(r, uint8(slices.Index(l.wanted, list.category)), func(err error) error {
		bad++
		firstBad = cmp.Or(firstBad, err)
		return nil
	})
	good := l.sites.entries - before
	if err == nil && bad > good {
		return firstBad
	}
	if list.kind == "domains" {
		l.found[list.category] += good
	}
	l.skipped += bad
	return err
}
