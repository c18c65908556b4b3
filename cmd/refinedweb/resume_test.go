package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"

	"github.com/refinedweb-go/refinedweb/job"
)

// blocklistOf returns the blocklist that run would load. It runs nothing, and
// reading a local listing costs no request.
func blocklistOf(t *testing.T, args ...string) string {
	t.Helper()
	var (
		cmd cobra.Command
		s   settings
		c   job.Command
	)
	s.addFlags(&cmd)
	c.AddFlags(cmd.Flags())
	must(t, cmd.ParseFlags(args))
	c.Inputs = cmd.Flags().Args()
	config, err := verb{}.configure(t.Context(), &s, &c)
	must(t, err)
	return config.URL.Blocklist
}

func TestOnlyInputFromCommonCrawlBringsUT1(t *testing.T) {
	listing := file(t, "warc.paths", "crawl-data/a.warc.gz\n")
	for _, c := range []struct {
		want string
		args []string
	}{
		{ut1, []string{listing}},
		{ut1, []string{sample, listing}},
		{"none", []string{"--blocklist", "none", listing}},
		{"mine.txt", []string{"--blocklist", "mine.txt", listing}},
		{"", []string{"--stages", "extract", listing}},
		{"", []string{"--base-url", "http://127.0.0.1:1/", listing}},
		{"", []string{sample}},
	} {
		if got := blocklistOf(t, c.args...); got != c.want {
			t.Errorf("%v: the blocklist is %q, want %q", c.args, got, c.want)
		}
	}
}

func TestJobKeepsItsBlocklistWhenItsServerChanges(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(sample))))
	defer server.Close()
	listing := file(t, "warc.paths", filepath.Base(sample)+"\n")
	output := filepath.Join(t.TempDir(), "out")
	expect(t, 0, []string{"run", "-o", output, "--base-url", server.URL, listing}, "Extractor: fast", "Blocklist: none")
	if got := blocklistOf(t, "-o", output, listing); got != "" {
		t.Errorf("a job that began on a mirror goes on with the blocklist %q", got)
	}

	must(t, os.WriteFile(filepath.Join(output, "config.toml"), []byte("[url]\nblocklist = 'ut1'\n"), 0o666))
	if got := blocklistOf(t, "-o", output, "--base-url", server.URL, listing); got != ut1 {
		t.Errorf("a job that began with UT1 goes on at a mirror with the blocklist %q", got)
	}
}
