package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/refinedweb-go/refinedweb/corpus"
)

// maxListed is more than the files of a hundred dumps.
const maxListed = 10_000_000

// IsListing reports whether a path or URL names a listing such as warc.paths.gz.
func IsListing(name string) bool {
	if isURL(name) {
		name = redactURL(name)
	}
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".paths")
}

// openListing returns the files of a listing: one path or URL a line.
func (c client) openListing(ctx context.Context, listing corpus.Input) ([]corpus.Input, error) {
	stored, err := listing.Open(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", listing.Name, err)
	}
	defer stored.Close()
	listed, err := c.readListing(stored)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", listing.Name, err)
	}
	return listed, nil
}

func (c client) readListing(stored io.Reader) (inputs []corpus.Input, err error) {
	buffered := bufio.NewReader(stored)
	stored = buffered
	if head, _ := buffered.Peek(2); string(head) == "\x1f\x8b" {
		if stored, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	lines := bufio.NewScanner(transform.NewReader(stored, encoding.BOMOverride(transform.Nop)))
	for number := 1; lines.Scan() && lines.Err() == nil; number++ {
		line := strings.TrimSpace(lines.Text())
		if line == "" || line[0] == '#' {
			continue
		}
		if len(inputs) == maxListed {
			return nil, fmt.Errorf("it lists more than %d files", maxListed)
		}
		found, err := c.listed(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		for _, input := range found {
			if !isURL(line) && len(found) == 1 {
				input.Listed = strings.TrimLeft(line, "/")
			}
			inputs = append(inputs, input)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("after %d files: %w", len(inputs), err)
	}
	if len(inputs) == 0 {
		return nil, errors.New("it lists no files")
	}
	return inputs, nil
}

func (c client) listed(line string) ([]corpus.Input, error) {
	if !isURL(line) {
		path := strings.TrimLeft(line, "/")
		switch {
		case !isPath(path):
			return nil, fmt.Errorf("%.60q is not a path below base_url", Redact(line))
		case c.BaseURL == "":
			return nil, errors.New("a path needs base_url")
		case !isURL(c.BaseURL):
			return corpus.Expand(filepath.Join(c.BaseURL, path))
		case schemeOf(c.BaseURL) != "s3":
			path = (&url.URL{Path: path}).EscapedPath()
		}
		line = underBase(c.BaseURL, path)
	}
	store, err := c.locate(line)
	return []corpus.Input{c.input(store, line, unknown)}, err
}

// isPath refuses what would leave the base, and the lines of an error page.
func isPath(path string) bool {
	return path != "" && utf8.ValidString(path) && !strings.ContainsFunc(path, unicode.IsControl) &&
		!strings.ContainsAny(path, `<>"\?`) && !slices.Contains(strings.Split(path, "/"), "..")
}

// underBase keeps the query of base, which may be a signature for all below it.
func underBase(base, path string) string {
	base, query := cutQuery(base)
	return strings.TrimSuffix(base, "/") + "/" + path + query
}
