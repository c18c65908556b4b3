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

func TestPlainTextGivesWayToFieldsThatAreAskedFor(t *testing.T) {
	input := file(t, "a.txt", "One document.\n\nAnother one.\n")
	output, _ := runJob(t, "filter", "--annotate", input)
	if got := content(t, output, "data", "a.jsonl"); strings.Count(got, `"verdict"`) != 2 {
		t.Errorf("got %q", got)
	}
	output, _ = runJob(t, "run", "--stages", "language", input)
	content(t, output, "data", "a.txt")
}

func TestTextInAnotherLanguageGetsAHint(t *testing.T) {
	const german = "Der schnelle braune Fuchs springt über den faulen Hund und läuft dann weiter durch den großen Wald, wo er seine " +
		"Familie trifft. Dort gibt es viel zu essen und zu trinken. Am nächsten Morgen fährt der Bürgermeister mit dem Zug nach " +
		"Berlin, weil er dort eine Rede über die Zukunft der Landwirtschaft halten soll."
	expect(t, 0, []string{"filter", "-o", "-", file(t, "de.txt", german)}, "name it with --lang")
}
