package main

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

func TestTokenOfTheConfigIsSentAndNotStored(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer SECRET" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, `{"text":"Behind a token."}`)
	}))
	defer server.Close()
	config := file(t, "remote.toml", "[remote]\ntoken = 'SECRET'\ntoken_host = '"+server.URL+"'\n")
	output, report := runJob(t, "run", "--stages", "none", "--config", config, "--base-url", server.URL+"/?key=SECRET", file(t, "a.paths", "a.jsonl"))
	if report.Written() != 1 {
		t.Errorf("got\n%s", report)
	}
	must(t, filepath.WalkDir(output, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(content(t, path), "SECRET") {
			t.Errorf("%s holds the token", path)
		}
		return err
	}))
}

func TestPlainTextComesOutAsPlainText(t *testing.T) {
	const first, second = "The first document has\ntwo lines.\n\n", "Another one.\n\n"
	output, _ := runJob(t, "dedup", file(t, "en_part_1.txt", first+second+first))
	if got := content(t, output, "data", "en_part_1.txt"); got != first+second {
		t.Errorf("got %q", got)
	}
}
