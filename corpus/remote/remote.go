// Package remote lists and streams inputs on HTTP servers and in other stores,
// and keeps the downloads that users ask for. Importing corpus/remote/s3 adds S3.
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

// Expand returns the inputs that args name, in their order. An argument is
//
//   - an http:// or https:// URL, which costs one request;
//   - s3://bucket/key, a folder, or a pattern with *, whose objects come sorted;
//   - a listing such as warc.paths.gz, local or remote, which stands for its files
//     under BaseURL; they cost no request, and so have no Size or Version;
//   - or anything that [corpus.Expand] takes.
//
// A listing in a folder, or one that only a wildcard matches, is left out.
func (c Config) Expand(ctx context.Context, args ...string) ([]corpus.Input, error) {
	listing, err := c.List(ctx, args...)
	return listing.Inputs, err
}

// List is like [Config.Expand], and also says what it left out.
func (c Config) List(ctx context.Context, args ...string) (corpus.Listing, error) {
	if err := c.Validate(); err != nil {
		return corpus.Listing{}, err
	}
	if len(args) == 0 {
		return corpus.List()
	}
	client := c.client()
	var all corpus.Listing
	for _, arg := range args {
		found, err := client.list(ctx, arg)
		if err != nil {
			return corpus.Listing{}, err
		}
		if len(found.Inputs) == 1 && IsListing(found.Inputs[0].Name) {
			if found.Inputs, err = client.openListing(ctx, found.Inputs[0]); err != nil {
				return corpus.Listing{}, err
			}
		}
		all.Inputs = append(all.Inputs, found.Inputs...)
		all.LeftOut = append(all.LeftOut, found.LeftOut...)
	}
	return all, nil
}

// Input rebuilds, without a request, an input that [Config.Expand] gave in
// another process. Opening a remote one fails if its size or version differ.
//
// The name of a remote input lacks its credentials. They are taken from the one
// of args that has this name, or else from BaseURL if the name lies under it.
func (c Config) Input(name string, size int64, version string, args ...string) corpus.Input {
	open := func(ctx context.Context) (io.ReadCloser, error) {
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
		return c.client().open(ctx, url, Object{Size: size, Version: version})
	}
	return corpus.Input{Name: redactURL(name), Size: size, Version: version, Open: open}
}

// Stat asks the server for the size and version of a listing's file, by the name
// that [Config.Expand] gave it.
func (c Config) Stat(ctx context.Context, name string) (corpus.Input, error) {
	url, err := c.withCredentials(name, nil)
	if err != nil {
		return corpus.Input{}, err
	}
	found, err := c.client().list(ctx, url)
	if err != nil {
		return corpus.Input{}, err
	}
	return found.Inputs[0], nil
}

func (c Config) withCredentials(name string, args []string) (string, error) {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return redactURL(arg) != name })
	args = slices.Compact(args)
	if len(args) > 1 {
		return "", errors.New("several inputs differ only in their user or query, so the name does not say which one is meant")
	}
	if len(args) == 1 {
		return args[0], nil
	}
	if path, ok := strings.CutPrefix(name, redactURL(underBase(c.BaseURL, ""))); ok && isURL(c.BaseURL) {
		return underBase(c.BaseURL, path), nil
	}
	return name, nil
}

// A client holds the stores that the inputs of one call share.
type client struct {
	Config
	stores map[string]Store // by scheme
}

func (c Config) client() client { return client{c, map[string]Store{}} }

// locate returns the store that serves a URL.
func (c client) locate(url string) (Store, error) {
	scheme := schemeOf(url)
	if c.stores[scheme] == nil {
		store, err := openStore(scheme, c.Config)
		if err != nil {
			return nil, err
		}
		c.stores[scheme] = store
	}
	return c.stores[scheme], c.stores[scheme].Check(url)
}

func (c client) open(ctx context.Context, url string, expected Object) (io.ReadCloser, error) {
	store, err := c.locate(url)
	if err != nil {
		return nil, err
	}
	return c.input(store, url, expected).Open(ctx)
}

func (c Config) input(store Store, url string, expected Object) corpus.Input {
	open := func(ctx context.Context) (io.ReadCloser, error) { return c.openStream(ctx, store, url, expected) }
	return corpus.Input{Name: redactURL(url), Size: expected.Size, Version: expected.Version, Open: open}
}

func (c client) list(ctx context.Context, arg string) (corpus.Listing, error) {
	if !isURL(arg) {
		return corpus.List(arg)
	}
	store, err := c.locate(arg)
	if err != nil {
		return corpus.Listing{}, err
	}
	var found corpus.Listing
	if bucket, ok := store.(Bucket); ok {
		found, err = c.listBucket(ctx, bucket, arg)
	} else {
		found, err = c.listOne(ctx, store, arg)
	}
	if err != nil {
		return found, fmt.Errorf("%s: %w", redactURL(arg), err)
	}
	return found, nil
}

func (c Config) listOne(ctx context.Context, store Store, url string) (corpus.Listing, error) {
	var object Object
	err := c.retry(ctx, url, func(ctx context.Context) (err error) {
		object, err = store.Stat(ctx, url)
		return err
	})
	return corpus.Listing{Inputs: []corpus.Input{c.input(store, url, object)}}, err
}

// listBucket takes the URL for an object, else for a folder or a pattern.
func (c Config) listBucket(ctx context.Context, bucket Bucket, url string) (corpus.Listing, error) {
	scheme := schemeOf(url) + "://"
	url = scheme + url[len(scheme):]
	prefix, _, isPattern := strings.Cut(url, "*")
	if !isPattern && !strings.HasSuffix(url, "/") {
		if strings.Contains(url[len(scheme):], "/") {
			if found, err := c.listOne(ctx, bucket, url); !errors.Is(err, corpus.ErrMissing) {
				return found, err
			}
		}
		prefix += "/"
	}
	files, err := c.listPrefix(ctx, bucket, prefix)
	if err != nil {
		return corpus.Listing{}, err
	}
	folder := prefix[:strings.LastIndexByte(prefix, '/')+1]
	pattern := ""
	if isPattern { // only * is special, since names may hold the others
		pattern = strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`, "{", `\{`, "}", `\}`).Replace(url[len(folder):])
	}
	found, err := corpus.ListTree(folder, strings.TrimSuffix(pattern, "/"), files)
	if err == nil && len(found.Inputs) == 0 {
		err = errors.New("there is no such object, and no data file under this prefix")
	}
	return found, err
}

func (c Config) listPrefix(ctx context.Context, bucket Bucket, prefix string) ([]corpus.Input, error) {
	var files []corpus.Input
	for token := ""; ; {
		var page []Object
		var next string
		err := c.retry(ctx, prefix, func(ctx context.Context) (err error) {
			page, next, err = bucket.List(ctx, prefix, token)
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, object := range page {
			files = append(files, c.input(bucket, object.URL, object))
		}
		if next == "" {
			return files, nil
		}
		token = next
	}
}
