// Package remote lists and streams inputs on HTTP servers and in S3, and keeps
// the downloads that users ask for.
//
// A stream rides out throttling, dropped connections and stalls: it backs off,
// resumes where it was, and fails if the object has changed meanwhile. The user
// and the query of a URL may be secrets, so no name or error holds them.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/corpus"
)

// Config says how remote inputs are reached. Start from [Default].
type Config struct {
	// BaseURL may hold credentials, so JSON leaves it out.
	BaseURL          string  `toml:"base_url" json:"-" comment:"The URL or folder under which the files of a warc.paths.gz listing lie."`
	Retries          int     `toml:"retries" json:"retries" comment:"How often in a row a request may be repeated without bringing a new byte."`
	FirstWaitSeconds float64 `toml:"first_wait_seconds" json:"first_wait_seconds" comment:"The wait before the first repeat. It doubles each time."`
	MaxWaitSeconds   float64 `toml:"max_wait_seconds" json:"max_wait_seconds" comment:"The longest wait between repeats."`
	StallSeconds     float64 `toml:"stall_seconds" json:"stall_seconds" comment:"A connection that is silent for this long is dropped and made again."`
	S3Anonymous      bool    `toml:"s3_anonymous" json:"s3_anonymous" comment:"Read public S3 buckets without credentials."`
	CacheDir         string  `toml:"cache_dir" json:"cache_dir" comment:"Where downloads are kept. Empty: refinedweb in the user's cache folder."`
}

// Default returns settings that outlast about seven minutes of refusals, with
// Common Crawl's server for listings.
func Default() Config {
	return Config{
		BaseURL:          "https://data.commoncrawl.org/",
		Retries:          12,
		FirstWaitSeconds: 1,
		MaxWaitSeconds:   60,
		StallSeconds:     60,
	}
}

// Validate reports every setting that is out of range.
func (c Config) Validate() error {
	var errs []error
	checkSeconds := func(key string, value float64) {
		if !(value > 0 && value <= 86400) {
			errs = append(errs, fmt.Errorf("%s is %v: it must be above 0 and at most 86400", key, value))
		}
	}
	checkSeconds("first_wait_seconds", c.FirstWaitSeconds)
	checkSeconds("max_wait_seconds", c.MaxWaitSeconds)
	checkSeconds("stall_seconds", c.StallSeconds)
	if c.Retries < 0 {
		errs = append(errs, fmt.Errorf("retries is %d: it must be 0 or more", c.Retries))
	}
	if isURL(c.BaseURL) {
		if _, err := c.client().locate(c.BaseURL); err != nil {
			errs = append(errs, fmt.Errorf("base_url: %w", err))
		}
	}
	return errors.Join(errs...)
}

// Expand returns the inputs that args name, in their order. An argument is
//
//   - an http:// or https:// URL, which costs one request;
//   - s3://bucket/key, a prefix, or a pattern with *, whose objects come sorted;
//   - a listing such as warc.paths.gz, local or remote, which stands for its files
//     under BaseURL; they cost no request, and so have no Size or Version;
//   - or anything that [corpus.Expand] takes.
func (c Config) Expand(ctx context.Context, args ...string) ([]corpus.Input, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if len(args) == 0 {
		return corpus.Expand()
	}
	client := c.client()
	var inputs []corpus.Input
	for _, arg := range args {
		found, err := client.expand(ctx, arg)
		if err != nil {
			return nil, err
		}
		for _, input := range found {
			if !isListing(input.Name) {
				inputs = append(inputs, input)
			} else if inputs, err = client.appendListed(ctx, inputs, input); err != nil {
				return nil, err
			}
		}
	}
	return inputs, nil
}

// Input rebuilds, without a request, an input that [Config.Expand] gave in
// another process. Opening a remote one fails if its size or version differ.
//
// The name of a remote input lacks its credentials. They are taken from the one
// of args that has this name, or else from BaseURL if the name lies under it.
func (c Config) Input(name string, size int64, version string, args ...string) corpus.Input {
	return corpus.Input{Name: redact(name), Size: size, Version: version, Open: func(ctx context.Context) (io.ReadCloser, error) {
		if err := c.Validate(); err != nil {
			return nil, err
		}
		if !isURL(name) {
			found, err := corpus.Expand(name)
			if err != nil {
				return nil, err
			}
			return found[0].Open(ctx)
		}
		url, err := c.withCredentials(name, args)
		if err != nil {
			return nil, err
		}
		client := c.client()
		object, err := client.locate(url)
		if err != nil {
			return nil, err
		}
		return client.open(ctx, object, state{size, version})
	}}
}

func (c Config) withCredentials(name string, args []string) (string, error) {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return redact(arg) != name })
	switch args = slices.Compact(args); {
	case len(args) > 1:
		return "", errors.New("several inputs differ only in their user or query, so the name does not say which one is meant")
	case len(args) == 1:
		return args[0], nil
	}
	if path, ok := strings.CutPrefix(name, redact(underBase(c.BaseURL, ""))); ok && isURL(c.BaseURL) {
		return underBase(c.BaseURL, path), nil
	}
	return name, nil
}

// A client holds what the inputs of one call share.
type client struct {
	Config
	s3 *s3Client
}

func (c Config) client() client { return client{c, &s3Client{anonymous: c.S3Anonymous}} }

// An object is a file on a server.
type object interface {
	// get requests the bytes from offset on; with probe, only the first of them.
	get(ctx context.Context, offset int64, probe bool) (reply, error)
}

// A state tells one version of an object from another.
type state struct {
	size    int64  // -1 if unknown
	version string // empty if unknown
}

var unknown = state{size: -1}

type reply struct {
	state
	body  io.ReadCloser
	start int64 // of the body: 0 if the server ignored the range
}

func (c client) locate(url string) (object, error) {
	switch scheme := schemeOf(url); scheme {
	case "http", "https":
		return parseHTTP(url)
	case "s3":
		return c.s3.parse(url)
	default:
		return nil, fmt.Errorf("%s:// is not supported: a URL must start with https://, http:// or s3://", scheme)
	}
}

func (c client) expand(ctx context.Context, arg string) ([]corpus.Input, error) {
	if !isURL(arg) {
		return corpus.Expand(arg)
	}
	object, err := c.locate(arg)
	if err != nil {
		return nil, err
	}
	var inputs []corpus.Input
	if inS3, ok := object.(s3Object); ok {
		inputs, err = c.expandS3(ctx, inS3)
	} else {
		inputs, err = c.expandOne(ctx, redact(arg), object)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", redact(arg), err)
	}
	return inputs, nil
}

func (c client) expandOne(ctx context.Context, name string, o object) ([]corpus.Input, error) {
	found, err := ask(ctx, c.Config, func(ctx context.Context) (state, error) {
		r, err := o.get(ctx, 0, true)
		if err == nil {
			_ = r.body.Close()
		}
		return r.state, err
	})
	return []corpus.Input{c.input(name, o, found)}, err
}

func (c client) input(name string, o object, s state) corpus.Input {
	return corpus.Input{Name: name, Size: s.size, Version: s.version, Open: func(ctx context.Context) (io.ReadCloser, error) {
		return c.open(ctx, o, s)
	}}
}
