package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/httpscript"
)

func model(url string) download {
	return download{url + "/model.bin", fmt.Sprintf("%x", sha256.Sum256(content))}
}

func withCache(dir string) Config {
	c := quick()
	c.CacheDir = dir
	return c
}

// TestMain lets the test binary stand in for a process that asks for a download.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "download" {
		os.Exit(m.Run())
	}
	path, err := withCache(os.Args[2]).cached(context.Background(), "model", model(os.Args[3]))
	if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, content) {
		fmt.Printf("read %d bytes, error %v\n", len(got), err)
		os.Exit(1)
	}
}

func TestTwentyProcessesAndOneKilled(t *testing.T) {
	started, good := make(chan struct{}), httpscript.File(content, `"v1"`)
	s := httpscript.Serve(t, httpscript.CutAfter(100_000, good, func(r *http.Request) {
		close(started)
		<-r.Context().Done()
	}), httpscript.DropAfter(200_000, good))
	dir := t.TempDir()
	processes := make([]*exec.Cmd, 20)
	for i := range processes {
		processes[i] = exec.CommandContext(t.Context(), os.Args[0], "download", dir, s.URL)
		processes[i].Stdout = os.Stdout
		if err := processes[i].Start(); err != nil {
			t.Fatal(err)
		}
		<-started // the first is in mid-download
	}
	_ = processes[0].Process.Kill()
	for i, p := range processes {
		if err := p.Wait(); (err == nil) != (i > 0) {
			t.Errorf("process %d: %v", i, err)
		}
	}
	if left, _ := os.ReadDir(filepath.Join(dir, "model")); len(left) != 2 || len(s.Seen()) != 3 {
		t.Errorf("%d requests left %v", len(s.Seen()), left)
	}
}

func TestOnlyWholeFilesAreCached(t *testing.T) {
	archive := gzipped(string(content))
	s := httpscript.Serve(t, httpscript.File(noise(2, 1000), ""), httpscript.File(archive[:1000], ""), httpscript.File(archive, ""), httpscript.File(content, ""))
	c, list := withCache(t.TempDir()), download{url: s.URL + "/list.tar.gz"}
	if _, err := c.cached(t.Context(), "model", model(s.URL)); err == nil || !strings.Contains(err.Error(), "SHA-256") {
		t.Errorf("a wrong model gave %v", err)
	}
	if _, err := c.cached(t.Context(), "list", list); err == nil || !strings.Contains(err.Error(), "gzip") {
		t.Errorf("a cut archive gave %v", err)
	}
	if left, _ := filepath.Glob(filepath.Join(c.CacheDir, "*", "*.*")); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	get := func(name string, d download, want []byte, requests int) string {
		path, err := c.cached(t.Context(), name, d)
		if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, want) || len(s.Seen()) != requests {
			t.Errorf("%s: %d bytes after %d requests, error %v", name, len(got), len(s.Seen()), err)
		}
		return path
	}
	get("list", list, archive, 3)
	get("list", list, archive, 3)
	if err := os.Truncate(get("model", model(s.URL), content, 4), 10); err != nil {
		t.Fatal(err)
	}
	get("model", model(s.URL), content, 5)
}

func TestUnknownDownload(t *testing.T) {
	if _, err := withCache(t.TempDir()).Download(t.Context(), "lid"); err == nil || !strings.Contains(err.Error(), "lid.176") {
		t.Errorf("got %v", err)
	}
}
