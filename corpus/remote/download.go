package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/klauspost/compress/gzip"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

// maxDownload is several times the largest of the downloads.
const maxDownload = 1 << 30

// A download is a published file that is not ours to ship.
type download struct {
	url    string
	sha256 string // empty for a gzip file that changes daily
}

// Download returns the path of a published file in the cache, and fetches it
// first if it is not there. Any number of processes may ask at once. The names:
//
//   - "lid.176": fastText's language model (131 MB, CC BY-SA 3.0)
//   - "lid.176.ftz": the same, compressed (1 MB)
//   - "ut1": the blocklists of Université Toulouse Capitole (CC BY-SA)
//
// A model must match its checksum. UT1 has none, as it changes daily; it is
// fetched again only when its file has been deleted.
func (c Config) Download(ctx context.Context, name string) (string, error) {
	const models = "https://dl.fbaipublicfiles.com/fasttext/supervised-models/"
	d, ok := map[string]download{
		"lid.176":     {models + "lid.176.bin", "7e69ec5451bc261cc7844e49e4792a85d7f09c06789ec800fc4a44aec362764e"},
		"lid.176.ftz": {models + "lid.176.ftz", "8f3472cfe8738a7b6099e8e999c3cbfae0dcd15696aac7d7738a8039db603e83"},
		"ut1":         {url: "https://dsi.ut-capitole.fr/blacklists/download/blacklists.tar.gz"},
	}[name]
	if !ok {
		return "", fmt.Errorf("there is no download called %q: there are lid.176, lid.176.ftz and ut1", name)
	}
	file, err := c.cached(ctx, name, d)
	if err != nil {
		return "", fmt.Errorf("download %s from %s: %w", name, d.url, err)
	}
	return file, nil
}

func (c Config) cached(ctx context.Context, name string, d download) (string, error) {
	if err := c.Validate(); err != nil {
		return "", err
	}
	if c.CacheDir == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		c.CacheDir = filepath.Join(dir, "refinedweb")
	}
	dir := filepath.Join(c.CacheDir, name)
	file := filepath.Join(dir, path.Base(d.url))
	if d.check(file) == nil { // before any write: the cache may be read-only
		return file, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"), flock.SetPermissions(0o666)) // it dies with its process
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	if d.check(file) == nil {
		return file, nil
	}
	leftovers, _ := os.ReadDir(dir)
	for _, entry := range leftovers {
		if filepath.Ext(entry.Name()) == ".partial" { // of a process that was killed
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return file, c.fetch(ctx, d, file)
}

func (c Config) fetch(ctx context.Context, d download, file string) error {
	body, err := c.client().open(ctx, d.url, unknown)
	if err != nil {
		return err
	}
	defer body.Close()
	out, err := atomicfile.Create(file)
	if err != nil {
		return err
	}
	defer out.Abort()
	if n, err := io.Copy(out, io.LimitReader(body, maxDownload)); err != nil {
		return err
	} else if n == maxDownload {
		return errors.New("it is over 1 GiB, far more than was published")
	}
	if err := d.check(out.Name()); err != nil {
		return err
	}
	return out.Commit()
}

// check reports whether the file is whole.
func (d download) check(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if d.sha256 == "" {
		content, err := gzip.NewReader(file)
		if err == nil {
			_, err = io.Copy(io.Discard, content)
		}
		if err != nil {
			return fmt.Errorf("it is not a whole gzip file: %w", err)
		}
		return nil
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != d.sha256 {
		return fmt.Errorf("its SHA-256 is %s, and should be %s", sum, d.sha256)
	}
	return nil
}
