package unpack

import (
	"bytes"
	standard "compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// BenchmarkVersusLibraries inflates a crawl of many members and a shard of one.
// With -tags purego it times the portable decoder, which is what arm64 runs.
func BenchmarkVersusLibraries(b *testing.B) {
	rivals := map[string]func(io.Reader) (io.Reader, error){
		"klauspost": func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		"standard":  func(r io.Reader) (io.Reader, error) { return standard.NewReader(r) },
	}
	for kind, name := range map[string]string{"crawl": "pages/articles.warc.gz", "shard": "shards/c4.json.gz"} {
		packed, err := os.ReadFile(testkit.Data(b, name))
		if err != nil {
			b.Fatal(err)
		}
		ours := func() {
			u := Open(b.Context(), bytes.NewReader(packed), Options{Lend: true})
			defer u.Release()
			for data := u.Peek(1); len(data) > 0; data = u.Peek(1) {
				u.Discard(len(data))
			}
		}
		for rival, open := range rivals {
			b.Run(kind+"/"+rival, func(b *testing.B) {
				testkit.Versus(b, ours, func() {
					r, err := open(bytes.NewReader(packed))
					if err == nil {
						_, err = io.Copy(io.Discard, r)
					}
					if err != nil {
						b.Fatal(err)
					}
				})
			})
		}
	}
}
