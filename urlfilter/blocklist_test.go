package urlfilter

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func gzipped(content string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return out.String()
}

var ut1 = fstest.MapFS{
	"blacklists/README":            {Data: []byte("Not a list.")},
	"blacklists/adult/domains.gz":  {Data: []byte(gzipped("adult.example\nboth.example\n"))},
	"blacklists/adult/urls":        {Data: []byte("pages.example/eve/\n")},
	"blacklists/chat/usage":        {Data: []byte("black\n")},
	"blacklists/Gambling/domains":  {Data: []byte("casino.example\r\nboth.example\r\nnot, a domain\r\n")},
	"blacklists/libraries/domains": {Data: []byte("books.example\n")},
}

func tarred(t testing.TB, tree fstest.MapFS) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	if err := w.AddFS(tree); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormsOfUT1(t *testing.T) {
	folder := t.TempDir()
	var zipped strings.Builder
	w := zip.NewWriter(&zipped)
	if os.CopyFS(folder, ut1) != nil || w.AddFS(ut1) != nil || w.Close() != nil {
		t.Fatal("cannot write the lists")
	}
	for form, name := range map[string]string{
		"tar":    saveList(t, tarred(t, ut1)),
		"tar.gz": saveList(t, gzipped(tarred(t, ut1))),
		"zip":    saveList(t, zipped.String()),
		"parent": folder,
		"folder": filepath.Join(folder, "blacklists"),
	} {
		t.Run(form, func(t *testing.T) {
			f := mustLoad(t, Config{Blocklist: name, Categories: []string{"adult", "chat", "GAMBLING"}, AllowMissingCategories: true})
			got := f.Blocklist()
			want := Blocklist{name, got.SHA256, 5, 1, 0, []string{"adult", "gambling"}, []string{"chat"}}
			if content, err := os.ReadFile(name); err == nil {
				want.SHA256 = fmt.Sprintf("%x", sha256.Sum256(content))
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
			for url, want := range map[string]Verdict{
				"www.casino.example":  {"blocked_domain", "casino.example", "gambling"},
				"both.example":        {"blocked_domain", "both.example", "adult"},
				"pages.example/eve/1": {"blocked_url", "pages.example/eve", "adult"},
				"books.example":       {},
			} {
				if got := f.Check(url); got != want {
					t.Errorf("%s: got %+v, want %+v", url, got, want)
				}
			}
		})
	}
}

func TestListSplitByBytes(t *testing.T) {
	var list strings.Builder
	for i := range 100 {
		fmt.Fprintf(&list, "site%d.example\n", i)
	}
	for name, content := range map[string]string{"domains": list.String(), "domains.gz": gzipped(list.String())} {
		tree := fstest.MapFS{}
		const pieces = 12 // so that the order of the names is not that of the numbers
		for i := range pieces {
			piece := content[i*len(content)/pieces : (i+1)*len(content)/pieces]
			tree[fmt.Sprintf("blacklists/adult/%s.%d", name, i)] = &fstest.MapFile{Data: []byte(piece)}
		}
		folder := t.TempDir()
		if err := os.CopyFS(folder, tree); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{folder, saveList(t, tarred(t, tree))} {
			f := mustLoad(t, Config{Blocklist: path, Categories: []string{"adult"}})
			wantReason(t, f, "blocked_domain", strings.Fields(list.String())...)
			if got := f.Blocklist(); got.Entries != 100 || got.Parts != pieces {
				t.Errorf("got %+v", got)
			}
		}
	}
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	const clean = "a.example\nb.example\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for form, list := range map[string]string{
		"windows":  "\ufeffA.Example\r\n\r\n  b.example.\t",
		"utf-16":   utf16,
		"joined":   "a.example\n\ufeffb.example\n",
		"gzip":     gzipped(clean),
		"comments": "# mine\na.example # why\n; old\nb.example#why\n",
		"hosts":    "127.0.0.1 localhost localhost.localdomain\n::1 ip6-localhost\nfe80::1%lo0 localhost\n0.0.0.0 0.0.0.0\n0.0.0.0\ta.example b.example # ads\n",
		"wildcard": "*.a.example\n.b.example\n",
		"adblock":  "! title\n||a.example^\n||b.example^\n",
		"urls":     "https://a.example/\nhttp://b.example:80\n",
	} {
		f := mustLoad(t, Config{Blocklist: saveList(t, list)})
		if n := f.Blocklist().Entries; n != 2 {
			t.Errorf("%s: %d entries", form, n)
		}
		wantReason(t, f, "blocked_domain", "http://a.example/", "http://www.b.example/")
	}
}

func TestBadLists(t *testing.T) {
	archive := gzipped(tarred(t, ut1))
	for _, c := range []struct{ list, cause string }{
		{"# nothing\n", "no entries"},
		{"a.example\nb.example,adult\n", `line 2: "b.example,adult"`},
		{"a.example b.example\n", "line 1"},
		{"<!DOCTYPE html>\n", "line 1"},
		{"# old Mac\ra.example\r", "carriage return"},
		{"version https://git-lfs.github.com/spec/v1\n", "git-lfs"},
		{strings.Repeat("a", 2<<20), "longer than"},
		{archive[:len(archive)/2], "unexpected EOF"},
		{archive[:len(archive)-4], "unexpected EOF"},
		{archive[:len(archive)-8] + "12345678", "checksum"},
		{tarred(t, fstest.MapFS{"x/adult/urls": {Data: []byte("a.example/b")}}), "no domains for the categories [adult]"},
		{tarred(t, fstest.MapFS{"x/adult/domains.0": {}, "x/adult/domains.2": {}}), "adult/domains.1 is missing"},
		{tarred(t, fstest.MapFS{"x/notes": {}}), "CATEGORY/domains"},
		{tarred(t, fstest.MapFS{"x/cooking/domains": {}}), "lists for [cooking]"},
		{tarred(t, fstest.MapFS{"x/adult/domains": {Data: []byte("version https://git-lfs\n")}}), "x/adult/domains: line 1"},
	} {
		_, err := Config{Blocklist: saveList(t, c.list), Categories: []string{"adult"}}.Load()
		if err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.40q: got %v, want %q", c.list, err, c.cause)
		}
	}
}

func TestArchiveIsNotUnpacked(t *testing.T) {
	var archive strings.Builder
	w := tar.NewWriter(&archive)
	_ = w.WriteHeader(&tar.Header{Name: "../adult/domains", Size: 9})
	_, _ = io.WriteString(w, "a.example")
	_ = w.Close()
	name := saveList(t, archive.String())
	t.Chdir(filepath.Dir(name))
	wantReason(t, mustLoad(t, Config{Blocklist: name, Categories: []string{"adult"}}), "blocked_domain", "a.example")
	if files, _ := filepath.Glob("../*/*"); len(files) != 1 {
		t.Errorf("files around the archive: %q", files)
	}
}

func TestPublishedUT1(t *testing.T) {
	c := Default()
	c.Blocklist = testkit.Data(t, "ut1-blacklists.tar.gz")
	if _, err := c.Load(); err == nil || !strings.Contains(err.Error(), "no domains for the categories [adult]") {
		t.Errorf("a copy without adult sites gave %v", err)
	}
	c.AllowMissingCategories = true
	got := mustLoad(t, c).Blocklist()
	if got.Entries != 259341 || got.Skipped != 0 || !reflect.DeepEqual(got.Missing, []string{"adult"}) {
		t.Errorf("got %+v", got)
	}
}

func FuzzBlocklist(f *testing.F) {
	f.Add("\ufeff# c\r\n0.0.0.0 a.example b.example\n||c.example^\nhttp://ü.example/a?b\n::1\n")
	f.Add(tarred(f, fstest.MapFS{"adult/domains": {Data: []byte("a.example")}}))
	f.Add(gzipped("*.a.example"))
	name := filepath.Join(f.TempDir(), "list")
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		set, about, err := loadBlocklist(name, []string{"adult"})
		if err != nil || about.Categories != nil || content[0] >= 0xfe || content[0] == 0x1f {
			return
		}
		for line := range bytes.SplitSeq([]byte(content), []byte("\n")) {
			if _, ok := set.find(parseAddress(nil, string(line))); !ok && isPlainDomain(line) {
				t.Errorf("%q is listed and not found", line)
			}
		}
	})
}

// BenchmarkLoad reads a gzipped list of UT1's full size. All that it allocates
// bounds its peak memory.
func BenchmarkLoad(b *testing.B) {
	var list bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&list, gzip.BestSpeed)
	w := bufio.NewWriter(zipper)
	rng := rand.New(rand.NewPCG(3, 4))
	for range 4_600_000 {
		for range 6 + rng.IntN(14) {
			_ = w.WriteByte(byte('a' + rng.IntN(26)))
		}
		_, _ = w.WriteString([]string{".com\n", ".blogspot.com\n", ".net\n"}[rng.IntN(3)])
	}
	_, _ = w.Flush(), zipper.Close()
	c := Config{Blocklist: saveList(b, list.String())}
	b.ReportAllocs()
	var spent time.Duration
	for b.Loop() {
		spent += testkit.CPU(func() { mustLoad(b, c) })
	}
	b.ReportMetric(spent.Seconds()/float64(b.N), "cpu-s/op")
}
