package remote

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/refinedweb-go/refinedweb/internal/dev/httpscript"
)

func gzipped(text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.Bytes()
}

func save(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func dumpListing(files int) []byte {
	var paths strings.Builder
	for i := range files {
		fmt.Fprintf(&paths, "crawl-data/DUMP-2024-10/segments/%d/warc/part-%05d.warc.gz\n", i/900, i)
	}
	return gzipped(paths.String())
}

func echoPath(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }

func TestListingCostsNoRequestPerFile(t *testing.T) {
	files, listing := httpscript.Serve(t, echoPath), httpscript.Serve(t, httpscript.File(dumpListing(90_000), `"v1"`))
	c := quick()
	c.BaseURL = files.URL
	inputs := expand(t, c, listing.URL+"/warc.paths.gz")
	if len(inputs) != 90_000 || len(files.Seen()) != 0 {
		t.Fatalf("%d inputs, %d requests for them", len(inputs), len(files.Seen()))
	}
	wantContent(t, inputs[901], []byte("/crawl-data/DUMP-2024-10/segments/1/warc/part-00901.warc.gz"))
}

func TestListingsAsPeopleSaveThem(t *testing.T) {
	s := httpscript.Serve(t, echoPath)
	c := quick()
	c.BaseURL = s.URL + "/base/"
	text := "\ufeff# mine\r\n\r\nb/100% #1.warc.gz \r\n/a.warc.gz\r\n" + s.URL + "/c.warc.gz"
	plain := save(t, "shard.jsonl", []byte("local"))
	for name, data := range map[string][]byte{"warc.paths": []byte(text), "WET.PATHS.GZ": gzipped(text), "x.paths.gz": []byte(text)} {
		inputs := expand(t, c, save(t, name, data), plain)
		for i, want := range []string{"/base/b/100% #1.warc.gz", "/base/a.warc.gz", "/c.warc.gz", "local"} {
			wantContent(t, inputs[i], []byte(want))
			wantContent(t, c.Input(inputs[i].Name, inputs[i].Size, inputs[i].Version), []byte(want))
		}
	}
	c.BaseURL = filepath.Dir(plain)
	wantContent(t, expand(t, c, save(t, "warc.paths", []byte("shard.jsonl")))[0], []byte("local"))
}

func TestBadListings(t *testing.T) {
	c := quick()
	c.BaseURL = httpscript.Serve(t, echoPath).URL
	whole := dumpListing(1000)
	for cause, data := range map[string][]byte{
		"unexpected EOF": whole[:len(whole)/2],
		"lists no files": gzipped("\n"),
		"line 2":         []byte("a\nb/../../c"),
		"line 1":         []byte("<?xml version=\"1.0\"?>"),
		"file://":        []byte("file:///a"),
	} {
		if _, err := c.Expand(t.Context(), save(t, "warc.paths.gz", data)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

// FuzzListing makes no request: it only reads listings.
func FuzzListing(f *testing.F) {
	f.Add(gzipped("a/b.warc.gz\n"))
	f.Add([]byte("\ufeff# c\r\n/a b%\nhttps://me:pw@other.invalid/a?k=v#f\ns3://bucket/k?"))
	c := quick()
	c.BaseURL = "https://me:SECRET@base.invalid/dir?token=SECRET"
	f.Fuzz(func(t *testing.T, listing []byte) {
		inputs, _ := c.client().readListing(bytes.NewReader(listing))
		for _, input := range inputs {
			if u, err := url.Parse(input.Name); err == nil && u.Scheme != "s3" && (u.User != nil || u.RawQuery != "") {
				t.Errorf("the name %q has a user or a query", input.Name)
			}
		}
	})
}

func BenchmarkPlanDump(b *testing.B) {
	listing := save(b, "warc.paths.gz", dumpListing(90_000))
	c := quick()
	c.BaseURL = "https://base.invalid/"
	for b.Loop() {
		if _, err := c.Expand(b.Context(), listing); err != nil {
			b.Fatal(err)
		}
	}
}

func TestOnlyANamedListingIsExpanded(t *testing.T) {
	s := httpscript.Serve(t, echoPath)
	c := quick()
	c.BaseURL = s.URL
	listing := save(t, "warc.paths.gz", dumpListing(3))
	dir := filepath.Dir(listing)
	if err := os.WriteFile(filepath.Join(dir, "a.warc.gz"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, arg := range []string{dir, filepath.Join(dir, "*.gz")} {
		if found, err := c.List(t.Context(), arg); err != nil || len(found.Inputs) != 1 || fmt.Sprint(found.LeftOut) != "["+listing+"]" {
			t.Errorf("%s: got %+v, %v", arg, found, err)
		}
	}
	if inputs := expand(t, c, listing); len(inputs) != 3 || s.URL+"/"+inputs[2].Listed != inputs[2].Name {
		t.Errorf("got %+v", inputs)
	}
}

func TestARefusedLineOfAListingKeepsItsSignatureSecret(t *testing.T) {
	_, err := quick().Expand(t.Context(), save(t, "warc.paths", []byte("a.warc.gz?sig=SECRET\n")))
	if err == nil || strings.Contains(err.Error(), "SECRET") || !strings.Contains(err.Error(), "a.warc.gz") {
		t.Errorf("got %v", err)
	}
}
