package urlfilter

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
)

func saveList(t testing.TB, content string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "list")
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func mustLoad(t testing.TB, c Config) *Filter {
	t.Helper()
	f, err := c.Load()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func wantReason(t *testing.T, f *Filter, reason string, urls ...string) {
	t.Helper()
	for _, url := range urls {
		if got := f.Check(url); got.Reason != reason {
			t.Errorf("%s: got %+v, want reason %q", url, got, reason)
		}
	}
}

func TestSpellingsOfABlockedDomain(t *testing.T) {
	list := "bad.example\nbücher.example\nxn--e1afmkfd.test\n192.0.2.7\n2001:db8::1\nsnake_case.example\n"
	f := mustLoad(t, Config{Blocklist: saveList(t, list)})
	wantReason(t, f, "blocked_domain",
		"http://bad.example", "HTTPS://BAD.EXAMPLE/", "http://bad.example:8080/a", "http://bad.example:/",
		"http://me:p@ss@bad.example/", "http://bad.example./a", "http://a.b.bad.example?q", "http://bad.example#top",
		"bad.example", "bad.example:80/a", "//bad.example/a", " http://bad.example/\n", `http:\\bad.example\a`,
		"http://b%61d%2Eexample/", "http://ｂａｄ。example。/", "http://ü.bad.example/", "http://a_ü.ＢＡＤ.example/",
		"http://BÜCHER.example/", "http://xn--bcher-kva.example/", "http://bu\u0308cher.example/", "http://b%C3%BCcher.example/",
		"http://пример.test/", "http://192.0.2.7:81/", "http://[2001:DB8::1]:81/", "http://snake_case.example/",
		"http://"+strings.Repeat("a.", 5000)+"bad.example/100%",
	)
	wantReason(t, f, "",
		"http://notbad.example/", "http://not-bad.example/", "http://bad.example.org/", "http://example/",
		"http://good.example/bad.example", "http://bad.example@good.example/", "http://good.example?u=me@bad.example",
		"good.example/?next=http://bad.example/", "http://bucher.example/", "http://192.0.2.77/", "", "://", "http://",
	)
}

func TestEntriesWithPaths(t *testing.T) {
	f := mustLoad(t, Config{Blocklist: saveList(t, "host.example/~Eve/\nhttps://host.example/view?id=7\nwhole.example/\n")})
	wantReason(t, f, "blocked_url",
		"http://host.example/~eve", "http://www.host.example/%7EEVE/a.html", "http://host.example/~eve?page=2", "http://host.example/view?id=7&x=1")
	wantReason(t, f, "blocked_domain", "http://whole.example/a")
	wantReason(t, f, "", "http://host.example/", "http://host.example/~evelyn", "http://host.example/view?id=77", "http://other.example/~eve")
}

func TestAllowOverridesListsButNotWords(t *testing.T) {
	c := Default()
	c.Blocklist = saveList(t, "blogs.example\nnews.example\n")
	c.Allow = []string{"Good.Blogs.example", "news.example", "de.wikipedia.org"}
	f := mustLoad(t, c)
	wantReason(t, f, "", "http://www.good.blogs.example/", "http://news.example/a", "http://de.wikipedia.org/", "https://www.nih.gov/")
	wantReason(t, f, "blocked_domain", "http://other.blogs.example/")
	wantReason(t, f, "curated_source", "http://en.wikipedia.org/", "https://pubmed.ncbi.nlm.nih.gov/1")
	wantReason(t, f, "hard_word", "http://news.example/porn")
}

func TestWords(t *testing.T) {
	f := mustLoad(t, Default())
	wantReason(t, f, "strict_word",
		"http://myxvideos4u.example/", "http://x-videos.example/", "http://a.example/GROUP_SEX", "http://a.example/freegroup-sex",
		"http://a.example/x.v.i.d.e.o.s", "http://a.example/%78videos", "http://a.example/?u=group%2520sex")
	wantReason(t, f, "hard_word",
		"http://a.xxx/", "http://a.example/?q=an+ORGY", "http://a.example/%50orn", "http://a.example/ПОРНО", "http://xn--m1abbbg.example/")
	wantReason(t, f, "soft_words", "http://sex.example/webcam", "http://a.example/dick-escort.html")
	wantReason(t, f, "",
		"http://massachusetts.example/essex/sussex/scunthorpe", "http://clinic.example/sexual-health/sex-education-for-teens",
		"http://charity.example/breast-cancer/adult-women", "http://a.example/sex/sex/same-sex-marriage-gay-lesbian",
		"http://a.example/moby-dick", "http://a.example/webcams/beach-webcam", "http://a.example/xbox-videos/netflix/videos",
		"http://a.example/support-group/sexual-health", "http://a.example/size-xxxl", "http://a.example/magna-cum-laude",
		"http://a.example/analysis/cocktail/classic/document", "http://a.example/pornic-france",
		"http://a.example/red-tube-top/olive-jasmine", "http://a.example/cumming-georgia/farm-hand-job")

	custom := mustLoad(t, Config{StrictWords: []string{"Banned Subword"}, SoftWords: []string{"a", "B", "c"}, SoftLimit: 3})
	wantReason(t, custom, "strict_word", "http://foobann.edsub-wo.rdbar.example/")
	wantReason(t, custom, "soft_words", "http://x.example/a/b/c")
	wantReason(t, custom, "", "http://x.example/a/b/a/b")
}

func TestValidateNamesTheKey(t *testing.T) {
	for key, c := range map[string]Config{
		"allow":        {Allow: []string{"a.example, b.example"}},
		"curated":      {Curated: []string{"a b"}},
		"strict_words": {StrictWords: []string{"x-"}},
		"hard_words":   {HardWords: []string{"two words"}},
		"soft_words":   {SoftWords: []string{""}, SoftLimit: 2},
		"soft_limit":   {SoftWords: []string{"a"}},
		"categories":   {Categories: make([]string, 256)},
	} {
		if err := c.Validate(); err == nil || !strings.HasPrefix(err.Error(), key+":") {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestStage(t *testing.T) {
	docs := refinedweb.FromSeq(slices.Values([]refinedweb.Document{
		{Text: "no URL"}, {Text: "curated", URL: "https://arxiv.org/abs/1"}, {Text: "plain", URL: "https://a.example/"},
	}))
	var kept []string
	sink := refinedweb.SinkFunc(func(doc refinedweb.Document) error { kept = append(kept, doc.Text); return nil })
	report, err := refinedweb.New(Default().Stage()).Run(t.Context(), docs, sink)
	if err != nil || !slices.Equal(kept, []string{"no URL", "plain"}) || report.Stages[1].Rejected["curated_source"] != 1 {
		t.Errorf("kept %q, error %v, report\n%v", kept, err, report)
	}
	if err := refinedweb.New(Config{Blocklist: "absent"}.Stage()).Validate(); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("a missing list gave %v", err)
	}
}

func TestFingerprintFollowsContentNotPath(t *testing.T) {
	of := func(list string) string { return mustLoad(t, Config{Blocklist: saveList(t, list)}).fingerprint }
	if a, moved, b := of("a.example"), of("a.example"), of("b.example"); a != moved || a == b {
		t.Errorf("fingerprints %s, moved %s, changed %s", a, moved, b)
	}
}

func TestAgainstSuffixComparison(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	name := func(labels int) string {
		parts := make([]string, labels)
		for i := range parts {
			parts[i] = fmt.Sprint(rng.IntN(30))
		}
		return strings.Join(parts, ".")
	}
	var domains []string
	for range 1000 {
		domains = append(domains, name(2+rng.IntN(5)/2))
	}
	f := mustLoad(t, Config{Blocklist: saveList(t, strings.Join(domains, "\n"))})
	for range 2000 {
		host := name(1 + rng.IntN(5))
		want := slices.ContainsFunc(domains, func(d string) bool { return strings.HasSuffix("."+host, "."+d) })
		if got := f.Check("http://" + host + "/"); (got.Reason != "") != want {
			t.Fatalf("%s: got %+v, want blocked=%v", host, got, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{"http://u:p@A.bad.example.:80/x-videos?%2541#f", "//[::1]:1", "http://xn--bcher-kva.ü/sex/dick", "%%%2", "\xff:/"} {
		f.Add(seed)
	}
	c := Default()
	c.Blocklist = saveList(f, "bad.example\nhost.example/a/b\n")
	filter := mustLoad(f, c)
	f.Fuzz(func(t *testing.T, raw string) {
		filter.Check(raw)
		u, err := url.Parse(raw)
		if err != nil || u.Scheme != "http" || strings.Contains(raw, `\`) || !isPlainDomain([]byte(u.Hostname())) {
			return
		}
		if got := string(parseAddress(nil, raw).host()); got != u.Hostname() {
			t.Errorf("%q has host %q, and %q by net/url", raw, got, u.Hostname())
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	c := Default()
	c.Blocklist = "testdata/hosts"
	f := mustLoad(b, c)
	long := func(unit string) string { return "https://a.example/" + strings.Repeat(unit, 1<<20/len(unit)) }
	for name, url := range map[string]string{
		"usual":   "https://www.town-news.example/2023/06/council-votes-on-the-new-harbour-bridge.html?ref=home",
		"unicode": "https://пример.example/%D0%BD%D0%BE%D0%B2%D0%BE%D1%81%D1%82%D0%B8/2023",
		"1MB":     long("xbox-videos/"),
		"escapes": long("%25"),
		"labels":  strings.Repeat("a.", 1<<19),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(url)))
			b.ReportAllocs()
			for b.Loop() {
				f.Check(url)
			}
		})
	}
}
